{#
    Replace whole tenant-days. The days come from the ledger and not from the new rows, so a day
    that now has no rows in this table, or was withdrawn, loses its old ones.
#}
{% macro get_incremental_brink_replace_days_sql(arguments) %}
    {% set target_table = arguments.target_relation %}
    {% set own = brink.progress_names([model.unique_id]) %}

    delete from {{ target_table }}
    using {{ brink.landing_table('brink_batches') }} as batches
    where {{ target_table.identifier }}.company_id = batches.company_id
        and {{ target_table.identifier }}.tenant_id = batches.tenant_id
        and {{ target_table.identifier }}.business_date = batches.business_date
        and batches.batch_id in ({{ brink.changed_batches(
            brink.progress_of(own, 'max(from_seq)'), brink.progress_of(own, 'max(to_seq)')
        ) }});

    {{ brink.insert_claimed(arguments) }}
{% endmacro %}

{#
    For the tables behind presentation. A replaced batch stays until its successor has passed the
    tests, and whatever has not passed yet is taken again.
#}
{% macro get_incremental_brink_keep_published_sql(arguments) %}
    delete from {{ arguments.target_relation }}
    where _etl_batch_id in (
        select batch_id from {{ brink.landing_table('brink_batches') }}
        where superseded_seq <= {{ brink.published_seq() }}
            or load_seq > {{ brink.progress_of(brink.progress_names([model.unique_id]), 'max(from_seq)') }}
    );

    {{ brink.insert_claimed(arguments) }}
{% endmacro %}

{# A model that starts from load 0 starts from an empty table, whatever was in it. #}
{% macro insert_claimed(arguments) %}
    {% set columns = get_quoted_csv(arguments.dest_columns | map(attribute='name')) %}

    delete from {{ arguments.target_relation }}
    where {{ brink.progress_of(brink.progress_names([model.unique_id]), 'max(from_seq)') }} = 0;

    insert into {{ arguments.target_relation }} ({{ columns }})
    select {{ columns }} from {{ arguments.temp_relation }}
{% endmacro %}

{# A query for the batches that landed, or were replaced, in the loads (after, up_to]. #}
{% macro changed_batches(after, up_to) -%}
    select batch_id from {{ brink.landing_table('brink_batches') }}
    where (load_seq > {{ after }} and load_seq <= {{ up_to }})
        or (superseded_seq > {{ after }} and superseded_seq <= {{ up_to }})
{%- endmacro %}
