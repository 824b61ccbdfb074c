{# The _etl_ columns of a staging table. `document_order` sorts a batch's rows as the file had them. #}
{% macro envelope(parent, document_order) -%}
        {{ parent }}._etl_batch_id,
        {{ parent }}._etl_source_type,
        cast('Sales2.GetOrders' as varchar) as _etl_operation_name,
        cast('staging.{{ model.name }}' as varchar) as _etl_contract_name,
        {{ config.meta_get('schema_version', 1) }} as _etl_schema_version,
        {{ parent }}._etl_ingested_at,
        {{ parent }}._etl_raw_s3_path,
        row_number() over (
            partition by {{ parent }}._etl_batch_id
            order by {{ document_order }}
        ) - 1 as _etl_row_ordinal
{%- endmacro %}
