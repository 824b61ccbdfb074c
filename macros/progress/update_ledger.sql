{# Only the build that fills the loader's staging schema may write to the ledger; a developer's may not. #}
{% macro builds_the_loaders_tables() %}
    {% set orders = graph.nodes['model.brink.brink_sales2_orders'] %}
    {% set landing = graph.sources['source.brink.brink_landing.brink_getorders'] %}
    {% set schema = run_query('select staging_schema from ' ~ brink.landing_table('brink_state'))[0][0] %}
    {% do return(orders.database == landing.database and orders.schema | lower == schema) %}
{% endmacro %}

{# Move batches on to built and tested, and record each contract's row count for those that passed. #}
{% macro update_ledger(models) %}
    {% set state = brink.landing_table('brink_state') %}
    {% set batches = brink.landing_table('brink_batches') %}
    {% set complete = 'case when count(*) = ' ~ models | length ~ ' then min({}) else -1 end' %}
    {% set newly_tested %}
        checkpoint = 'built'
        and {{ brink.was_current('brink_batches', '(select max(tested_seq) from ' ~ state ~ ')') }}
        and {{ brink.was_current('brink_batches', brink.built_seq()) }}
    {% endset %}

    update {{ state }} set
        built_seq = {{ brink.progress_of(models, complete.format('to_seq')) }},
        tested_seq = {{ brink.progress_of(models, complete.format('tested_seq')) }};

    update {{ batches }} set checkpoint = 'built'
    where checkpoint = 'landed'
        and {{ brink.was_current('brink_batches', '(select max(built_seq) from ' ~ state ~ ')') }};

    {% set contracts = [] %}
    {% for node in graph.nodes.values() if node.unique_id.startswith('model.brink.brink_sales2_') %}
        {% do contracts.append(node) %}
    {% endfor %}
    {% set built = run_query(
        'select count(*) from ' ~ brink.progress_table() ~ ' where model_name in (' ~ models | join(', ') ~ ')'
    )[0][0] %}

    {% if built == models | length %}
        insert into {{ brink.landing_table('brink_batch_contracts') }} (batch_id, contract_name, schema_version, row_count)
        with tested as (
            select batch_id from {{ batches }} where {{ newly_tested }}
        )
        {% for node in contracts %}
            select tested.batch_id, 'staging.{{ node.name }}', {{ node.config.meta.schema_version }}, count(staged._etl_batch_id)
            from tested
            left join {{ node.relation_name }} as staged on tested.batch_id = staged._etl_batch_id
            group by tested.batch_id
            {{ 'union all' if not loop.last else ';' }}
        {% endfor %}

        update {{ batches }} set checkpoint = 'tested' where {{ newly_tested }};
    {% endif %}
{% endmacro %}
