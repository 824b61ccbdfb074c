{# The columns that every base model hands down from its parent. #}
{% macro lineage(parent) -%}
        {{ parent }}.company_id,
        {{ parent }}.tenant_id,
        {{ parent }}.business_date,
        {{ parent }}.order_id,
        {{ parent }}.order_key,
        {{ parent }}.order_ordinal,
        {{ parent }}.load_seq,
        {{ parent }}._etl_batch_id,
        {{ parent }}._etl_source_type,
        {{ parent }}._etl_ingested_at,
        {{ parent }}._etl_raw_s3_path
{%- endmacro %}
