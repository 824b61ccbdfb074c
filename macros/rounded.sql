{# A computed number as a decimal. It is widened first, since a double can lie just under its value. #}
{% macro rounded(number, places) -%}
    cast(round(cast({{ number }} as decimal(38, 10)), {{ places }}) as decimal(18, {{ places }}))
{%- endmacro %}
