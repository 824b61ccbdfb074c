{# A card number's last four digits. Direct landing brings the number in whole. #}
{% macro as_last_four(path) -%}
    {{ adapter.dispatch('as_last_four', 'brink')(brink.as_text(path)) }}
{%- endmacro %}

{% macro duckdb__as_last_four(text) -%}
    right(regexp_replace({{ text }}, '[^0-9]', '', 'g'), 4)
{%- endmacro %}

{% macro redshift__as_last_four(text) -%}
    cast(right(regexp_replace({{ text }}, '[^0-9]', ''), 4) as varchar(4))
{%- endmacro %}
