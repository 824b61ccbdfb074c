{# Text, whole. A value longer than its column fails the insert and is never cut. #}
{% macro as_text(path) -%}
    {{ adapter.dispatch('as_text', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__as_text(value) -%}
    {{ value }}
{%- endmacro %}

{% macro redshift__as_text(value) -%}
    cast(left({{ brink.super_text(value) }}, cast(case
        when {{ brink.super_type(value) }} in ('object', 'array') then {{ brink.super_refusal(value, 'text') }}
        else '65535'
    end as integer)) as varchar(65535))
{%- endmacro %}
