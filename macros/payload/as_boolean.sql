{# A flag. Redshift cannot cast text to boolean, so it goes by way of an integer. #}
{% macro as_boolean(path) -%}
    {{ adapter.dispatch('as_boolean', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__as_boolean(value) -%}
    {{ value }}
{%- endmacro %}

{% macro redshift__as_boolean(value) -%}
    (cast(case {{ brink.super_text(value) }}
        when 'true' then '1'
        when 'false' then '0'
        else 'not a boolean: ' || {{ brink.super_text(value) }}
    end as integer) = 1)
{%- endmacro %}
