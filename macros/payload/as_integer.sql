{# A whole number. On DuckDB, parse_order has typed every member already. #}
{% macro as_integer(path, type='integer') -%}
    {{ adapter.dispatch('as_integer', 'brink')(brink.member(path), type) }}
{%- endmacro %}

{% macro duckdb__as_integer(value, type) -%}
    {{ value }}
{%- endmacro %}

{% macro redshift__as_integer(value, type) -%}
    cast({{ brink.super_text(value) }} as {{ type }})
{%- endmacro %}
