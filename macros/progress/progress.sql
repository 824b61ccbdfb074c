{#
    Each load gets a number. brink_progress has a row for each brink_incremental model, for each
    test, and one named 'tested' for the last load that passed every test.

    load_seq      The last load that the model has built, or that the test has passed.
    cleared_seq   The model has deleted the batches that were replaced up to this load.
    generation    How many times the model's table has been made.
    basis         The sum of its ancestors' generations. When that moves, the node starts again.
    definition    A hash of the model's SQL and contract.
    seen_by       The invocations that have seen the model at its present load.
#}
{% macro progress_columns() -%}
    node varchar(1024) not null,
    landing_id varchar(64) not null,
    load_seq bigint not null,
    cleared_seq bigint not null,
    generation bigint not null,
    basis bigint not null,
    definition varchar(32) not null,
    seen_by varchar(1024) not null
{%- endmacro %}

{#
    One query for the `rows` of these names, or of all. With them come the ledger's state, and the
    range of dates whose batches have changed since the row named `since`.
#}
{% macro read_progress(names=none, since='tested') %}
    {% set query %}
        select
            progress.node, progress.load_seq, progress.cleared_seq, progress.generation, progress.basis,
            progress.definition,
            progress.seen_by like '%{{ invocation_id }}%' as is_seen,
            ledger.landing_id,
            ledger.load_seq as landed_seq,
            (select coalesce(max(published.load_seq), 0) from {{ brink.progress_table('brink_published') }} as published) as published_seq,
            changed.first_date, changed.last_date, changed.first_replaced_seq
        from {{ brink.landing_table('brink_state') }} as ledger
        cross join (
            select
                coalesce(cast(min(batches.business_date) as varchar), '1900-01-01') as first_date,
                coalesce(cast(max(batches.business_date) as varchar), '1900-01-01') as last_date,
                min(case when batches.superseded_seq > own.cleared_seq then batches.load_seq end) as first_replaced_seq
            from {{ brink.landing_table('brink_batches') }} as batches
            cross join {{ brink.progress_table() }} as own
            where own.node = {{ brink.texts([since]) }}
                and (batches.load_seq > own.load_seq or batches.superseded_seq > own.cleared_seq)
        ) as changed
        left join {{ brink.progress_table() }} as progress
            on ledger.landing_id = progress.landing_id
            {% if names is not none %} and progress.node in {{ brink.texts(names + [since, 'tested']) }} {% endif %}
    {% endset %}
    {% set found, rows = run_query(query), {} %}
    {% for row in found if row.node %}
        {% do rows.update({row.node: row.dict()}) %}
    {% endfor %}
    {% set first = found[0].dict() %}
    {% do return({
        'rows': rows,
        'landing_id': first.landing_id,
        'landed_seq': first.landed_seq,
        'published_seq': first.published_seq,
        'tested_seq': rows.tested.load_seq if 'tested' in rows else 0,
        'first_replaced_seq': first.first_replaced_seq,
        'dates': "business_date between '" ~ first.first_date ~ "' and '" ~ first.last_date ~ "'",
    }) %}
{% endmacro %}

{# The lowest load that these rows have reached, or -1 if one is absent. #}
{% macro lowest_seq(progress, names) %}
    {% set seqs = [] %}
    {% for name in names %}
        {% do seqs.append(progress.rows[name].load_seq if name in progress.rows else -1) %}
    {% endfor %}
    {% do return(seqs | min if seqs else progress.landed_seq) %}
{% endmacro %}

{% macro basis(progress, names) %}
    {% do return(progress.rows.values() | selectattr('node', 'in', names) | sum(attribute='generation')) %}
{% endmacro %}

{# The last load that a test of these models has passed since they were made, or -1. #}
{% macro passed_seq(progress, unique_id, models) %}
    {% set row = progress.rows.get(unique_id) %}
    {% do return(row.load_seq if row and row.basis == brink.basis(progress, models) else -1) %}
{% endmacro %}

{# True when these models are at load `seq`, and no other invocation has put them there unseen by this one. #}
{% macro is_seen_at(progress, names, seq) %}
    {% set seen = progress.rows.values() | selectattr('node', 'in', names) | selectattr('is_seen') %}
    {% do return(seen | selectattr('load_seq', 'eq', seq) | list | length == names | length) %}
{% endmacro %}

{% macro also_seen() -%}
    right(seen_by || ' {{ invocation_id }}', 1024)
{%- endmacro %}
