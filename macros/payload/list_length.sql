{# The number of items in a list; 0 when it is null or absent. #}
{% macro list_length(path) -%}
    {{ adapter.dispatch('list_length', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__list_length(value) -%}
    cast(coalesce(len({{ value }}), 0) as integer)
{%- endmacro %}

{% macro redshift__list_length(value) -%}
    cast(case {{ brink.super_type(value) }}
        when 'array' then cast(get_array_length({{ value }}) as varchar)
        when 'null' then '0'
        else {{ brink.super_refusal(value, 'a list') }}
    end as integer)
{%- endmacro %}
