{# For a CTE that is read twice and is cheaper to compute again than to store: `name as inlined() (`. #}
{% macro inlined() -%}
    {{ adapter.dispatch('inlined', 'brink')() }}
{%- endmacro %}

{% macro duckdb__inlined() -%}
    not materialized
{%- endmacro %}

{% macro redshift__inlined() -%}
{%- endmacro %}
