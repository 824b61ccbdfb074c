{# 1 when a single object is present, and 0 when it is null or absent. #}
{% macro object_count(path) -%}
    {{ adapter.dispatch('object_count', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__object_count(value) -%}
    cast({{ value }} is not null as integer)
{%- endmacro %}

{% macro redshift__object_count(value) -%}
    cast(case {{ brink.super_type(value) }}
        when 'object' then '1'
        when 'null' then '0'
        else {{ brink.super_refusal(value, 'an object') }}
    end as integer)
{%- endmacro %}
