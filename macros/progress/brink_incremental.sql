{#
    An incremental table of whole batches. A run deletes the batches that have been replaced since
    the last one, inserts the new ones, and records how far it got, all in one transaction. The
    ledger says which batches to delete, so a day that now has no rows here loses its old ones.

    Only a model with no such ancestor follows landing. The others go as far as their ancestors
    have gone, so an invocation works on one set of batches, whatever lands meanwhile.
#}
{% materialization brink_incremental, default %}
    {% set table, existing = this.incorporate(type='table'), load_cached_relation(this) %}
    {% set made, backup = make_intermediate_relation(table), make_backup_relation(table, existing.type if existing else 'table') %}
    {% set name = brink.progress_names([model.unique_id])[0] %}
    {% set ancestors = brink.progress_names(brink.upstream(model.depends_on.nodes)) %}
    {% set leaders = ancestors + (brink.progress_names(brink.own_models(), only_deferred=true) if invocation_args_dict.get('defer') else []) %}
    {% set definition = local_md5(sql ~ model.columns.keys() | join(' ')) %}
    {% set hides_rows = brink.hides_rows() %}

    {% do drop_relation_if_exists(load_cached_relation(made)) %}
    {% do drop_relation_if_exists(load_cached_relation(backup)) %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {% call statement('lock') %}
        {{ brink.read_super_by_case() }}
        {{ brink.lock(brink.progress_table('brink_progress_lock')) }}
    {% endcall %}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {% set progress = brink.read_progress(leaders, since=name) %}
    {% set own, basis = progress.rows.get(name), brink.basis(progress, ancestors) %}
    {% set continues = own and own.basis == basis %}
    {% set is_new = not existing or not existing.is_table or should_full_refresh() %}
    {% set change = 'remade' if is_new else 'none' %}
    {% if not is_new and hides_rows %}
        {% do brink.columns_of(sql) %}
    {% elif not is_new and not (continues and own.definition == definition) %}
        {% set change = brink.fit_columns(table, sql) %}
    {% endif %}

    {% set from_seq = own.load_seq if continues and change == 'none' else 0 %}
    {% set to_seq = 0 if hides_rows else [from_seq, brink.lowest_seq(progress, leaders)] | max %}
    {# Presentation reads a replaced batch until its successor has passed the tests. #}
    {% set cleared_seq = [to_seq, progress.tested_seq] | min if config.meta_get('keeps_published_rows') else to_seq %}
    {% set rows = brink.pending_rows(sql, from_seq, to_seq, progress.dates) %}

    {% if change == 'remade' %}
        {% if own and not existing %}
            {# Another invocation may have made it since dbt listed the schema. #}
            {% do run_query('drop table if exists ' ~ table ~ ' cascade') %}
        {% endif %}
        {% call statement('main') %}{{ get_create_table_as_sql(false, made if existing else table, rows) }}{% endcall %}
        {% if existing %}
            {% do adapter.rename_relation(existing, backup) %}
            {% do adapter.rename_relation(made, table) %}
        {% endif %}
    {% elif hides_rows %}
        {% do store_raw_result('main', message='unchanged', code='OK', rows_affected=0) %}
    {% else %}
        {% do brink.delete_replaced(table, progress, own.cleared_seq if from_seq else none, cleared_seq, to_seq) %}
        {% if to_seq > from_seq %}
            {% set columns = model.columns.keys() | join(', ') if config.get('contract').enforced %}
            {% call statement('main') %}
                insert into {{ table }} {{ '(' ~ columns ~ ')' if columns }}
                select {{ columns or '*' }} from ({{ rows }}) as new_rows
            {% endcall %}
        {% else %}
            {% do store_raw_result('main', message='nothing new', code='OK', rows_affected=0) %}
        {% endif %}
    {% endif %}

    {% if change == 'remade' or not hides_rows %}
        {% call statement('progress') %}
            {% if own %}
                update {{ brink.progress_table() }} set
                    load_seq = {{ to_seq }},
                    cleared_seq = {{ cleared_seq }},
                    generation = {{ own.generation + (0 if change == 'none' else 1) }},
                    basis = {{ basis }},
                    definition = '{{ definition }}',
                    seen_by = {{ brink.also_seen() if from_seq == to_seq == own.load_seq else brink.texts([invocation_id]) }}
                where node = {{ brink.texts([name]) }}
            {% else %}
                insert into {{ brink.progress_table() }} values (
                    {{ brink.texts([name]) }}, '{{ progress.landing_id }}', {{ to_seq }}, {{ cleared_seq }},
                    1, {{ basis }}, '{{ definition }}', '{{ invocation_id }}'
                )
            {% endif %}
        {% endcall %}
    {% endif %}

    {% do apply_grants(table, config.get('grants'), should_revoke=should_revoke(existing, change == 'remade')) %}
    {% do persist_docs(table, model) %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do adapter.commit() %}
    {% if existing and change == 'remade' %}
        {% do adapter.drop_relation(backup) %}
    {% endif %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}

{#
    Delete the batches that were replaced in the loads (after, up_to]. With no `after` the model is
    starting again, and keeps only the replaced batches that are still published.
#}
{% macro delete_replaced(table, progress, after, up_to, to_seq) %}
    {% set batches = 'select batches.batch_id from ' ~ brink.landing_table('brink_batches') ~ ' as batches' %}
    {% if after is none %}
        {% call statement('delete') %}
            delete from {{ table }}
            where _etl_batch_id not in ({{ batches }} where batches.superseded_seq > {{ up_to }} and batches.superseded_seq <= {{ to_seq }})
        {% endcall %}
    {% elif progress.first_replaced_seq is not none and up_to > after %}
        {% call statement('delete') %}
            delete from {{ table }}
            where {{ progress.dates }}
                {% if 'load_seq' in config.get('sort', []) %} and load_seq >= {{ progress.first_replaced_seq }} {% endif %}
                and _etl_batch_id in ({{ batches }} where batches.superseded_seq > {{ after }} and batches.superseded_seq <= {{ up_to }})
        {% endcall %}
    {% endif %}
{% endmacro %}

{#
    Say what a change of SQL means for the table: 'none', 'widened' or 'remade'. Users' views may
    depend on a table under contract, so that one gains its new columns in place.
#}
{% macro fit_columns(table, sql) %}
    {% set present = brink.columns_of('select * from ' ~ table) %}
    {% if not config.get('contract').enforced %}
        {% do return('none' if present == brink.columns_of(sql) else 'remade') %}
    {% endif %}
    {% do get_assert_columns_equivalent(sql) %}
    {% set added = model.columns.values() | rejectattr('name', 'in', present | map('first') | list) | list %}
    {% for column in added %}
        {% do run_query('alter table ' ~ table ~ ' add column ' ~ column.name ~ ' ' ~ column.data_type) %}
    {% endfor %}
    {% do return('widened' if added else 'none') %}
{% endmacro %}

{% macro columns_of(sql) %}
    {% set columns = [] %}
    {% for column in adapter.get_column_schema_from_query(brink.get_empty_subquery_sql(sql)) %}
        {% do columns.append([column.name, column.dtype]) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}
