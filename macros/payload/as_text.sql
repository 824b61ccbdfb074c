{# Text, whole. A value longer than its column fails the insert and is never cut. #}
{% macro as_text(path) -%}
    {{ adapter.dispatch('as_text', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__as_text(value) -%}
    {{ value }}
{%- endmacro %}

{% macro redshift__as_text(value) -%}
    cast(case
        when {{ brink.super_type(value) }} in ('object', 'array')
            then cast({{ brink.super_refuse(value, 'text') }} as varchar)
        else {{ brink.super_text(value) }}
    end as varchar(65535))
{%- endmacro %}
