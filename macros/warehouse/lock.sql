{# Statements that make this transaction the table's only writer. A DuckDB file has one already. #}
{% macro lock(relation) -%}
    {{ adapter.dispatch('lock', 'brink')(relation) }}
{%- endmacro %}

{% macro duckdb__lock(relation) -%}
{%- endmacro %}

{% macro redshift__lock(relation) -%}
    lock {{ relation }};
{%- endmacro %}
