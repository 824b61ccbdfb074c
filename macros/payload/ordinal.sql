{# The position, from 0, of an item that each() produced. #}
{% macro ordinal(item) -%}
    {{ adapter.dispatch('ordinal', 'brink')(item) }}
{%- endmacro %}

{% macro duckdb__ordinal(item) -%}
    cast({{ item }}_index as integer)
{%- endmacro %}

{% macro redshift__ordinal(item) -%}
    cast(case {{ brink.super_type(item) }}
        when 'object' then cast({{ item }}_index as varchar)
        else {{ brink.super_refusal(item, 'an object') }}
    end as integer)
{%- endmacro %}
