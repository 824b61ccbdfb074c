{# A business date: the day part of a plain dateTime. #}
{% macro as_date(path) -%}
    cast({{ brink.as_timestamp(path) }} as date)
{%- endmacro %}
