{# The position, from 0, of an item that each() produced. #}
{% macro ordinal(item) -%}
    {{ adapter.dispatch('ordinal', 'brink')(item) }}
{%- endmacro %}

{% macro duckdb__ordinal(item) -%}
    cast({{ item }}_index as integer)
{%- endmacro %}

{% macro redshift__ordinal(item) -%}
    cast(case {{ brink.super_type(item) }}
        when 'object' then {{ item }}_index
        else {{ brink.super_refuse(item, 'an object') }}
    end as integer)
{%- endmacro %}
