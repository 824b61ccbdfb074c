{# A time with no offset, cut to six digits. Year 1 means unset. #}
{% macro as_timestamp(path) -%}
    {{ adapter.dispatch('as_timestamp', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__as_timestamp(value) -%}
    case when {{ value }} >= timestamp '0002-01-01' then {{ value }} end
{%- endmacro %}

{% macro redshift__as_timestamp(value) -%}
    {{ brink.text_to_timestamp(brink.super_text(value)) }}
{%- endmacro %}
