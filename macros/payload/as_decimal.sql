{# Money, rounded half away from zero. A Redshift cast alone would truncate. #}
{% macro as_decimal(path) -%}
    {{ adapter.dispatch('as_decimal', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__as_decimal(value) -%}
    {{ value }}
{%- endmacro %}

{% macro redshift__as_decimal(value) -%}
    cast(round(cast({{ brink.super_text(value) }} as decimal(38, 20)), 6) as decimal(18, 6))
{%- endmacro %}
