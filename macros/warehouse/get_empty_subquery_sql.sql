{#
    dbt learns a model's columns with `where false limit 0`. Redshift runs an always-false query on
    its leader node, which cannot unnest. The macro has dbt's plain name because dbt looks for a
    redshift__ variant in the root project only.
#}
{% macro get_empty_subquery_sql(select_sql, select_sql_header=none) -%}
    {%- if target.type == 'redshift' -%}
        {{ select_sql_header if select_sql_header is not none }}
        select * from (
            {{ select_sql }}
        ) as __dbt_sbq
        limit 0
    {%- else -%}
        {{ dbt.get_empty_subquery_sql(select_sql, select_sql_header) }}
    {%- endif -%}
{%- endmacro %}
