{# Only the build that fills the loader's staging schema may write to the ledger; a developer's may not. #}
{% macro builds_the_loaders_tables() %}
    {% set orders = graph.nodes['model.brink.brink_sales2_orders'] %}
    {% set landing = graph.sources['source.brink.brink_landing.brink_getorders'] %}
    {% set schema = run_query('select staging_schema from ' ~ brink.landing_table('brink_state'))[0][0] %}
    {% do return(orders.database == landing.database and orders.schema | lower == schema) %}
{% endmacro %}

{#
    Move batches on to built and tested, and record each contract's row count for those that passed.
    `latest_seq` is the furthest that any model has gone. `is_whole` says that nothing failed.
#}
{% macro update_ledger(built_seq, tested_seq, latest_seq, is_whole) %}
    {% set batches = brink.landing_table('brink_batches') %}
    {% set fingerprint = env_var('BRINK_ELT_FINGERPRINT', '') %}
    {% set newly_tested %}
        checkpoint = 'built' and {{ brink.was_current('brink_batches', tested_seq) }}
        and {{ brink.was_current('brink_batches', latest_seq) }}
    {% endset %}

    {% call statement('built', auto_begin=false) %}
        update {{ brink.landing_table('brink_state') }} set
            built_seq = {{ built_seq }},
            tested_seq = {{ tested_seq }},
            dbt_project = {{ brink.texts([project_name]) }},
            dbt_fingerprint = {{ brink.texts([fingerprint if is_whole else 'unfinished']) if fingerprint else 'null' }};

        update {{ batches }} set checkpoint = 'built'
        where checkpoint = 'landed' and {{ brink.was_current('brink_batches', built_seq) }};
    {% endcall %}

    {% set first_date, last_date = run_query(
        'select cast(min(business_date) as varchar) as first_date, cast(max(business_date) as varchar) as last_date from '
        ~ batches ~ ' where ' ~ newly_tested
    )[0].values() %}
    {% if first_date %}
        {% call statement('tested', auto_begin=false) %}
            insert into {{ brink.landing_table('brink_batch_contracts') }} (batch_id, contract_name, schema_version, row_count)
            with tested as (
                select batch_id from {{ batches }} where {{ newly_tested }}
            )
            {% for node in graph.nodes.values() if node.unique_id.startswith('model.brink.brink_sales2_') and node.config.contract.enforced %}
                select tested.batch_id, 'staging.{{ node.name }}' as contract_name, {{ node.config.meta.schema_version }} as schema_version, count(staged._etl_batch_id) as row_count
                from tested
                left join (
                    select _etl_batch_id from {{ node.relation_name }} where business_date between '{{ first_date }}' and '{{ last_date }}'
                ) as staged on tested.batch_id = staged._etl_batch_id
                group by tested.batch_id
                {{ 'union all' if not loop.last else ';' }}
            {% endfor %}

            update {{ batches }} set checkpoint = 'tested' where {{ newly_tested }};
        {% endcall %}
    {% endif %}
{% endmacro %}
