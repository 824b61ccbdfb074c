{# The UTC time of a DateTimeOffset. #}
{% macro as_instant(path) -%}
    {{ adapter.dispatch('as_instant', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__as_instant(value) -%}
    {{ brink.duckdb__as_timestamp(value ~ '."DateTime"') }}
{%- endmacro %}

{% macro redshift__as_instant(value) -%}
    {%- set text -%}
        case when {{ brink.super_type(value) }} <> 'null'
            then coalesce(cast({{ value }}."DateTime" as varchar(64)), 'no DateTime')
        end
    {%- endset -%}
    {{ brink.text_to_timestamp(text) }}
{%- endmacro %}
