{# A payload in the form that member paths can navigate: a typed struct, or SUPER as it is. #}
{% macro parse_order(payload) -%}
    {{ adapter.dispatch('parse_order', 'brink')(payload) }}
{%- endmacro %}

{% macro duckdb__parse_order(payload) -%}
    json_transform({{ payload }}, '{{ tojson(brink.order_shape()) }}')
{%- endmacro %}

{% macro redshift__parse_order(payload) -%}
    {{ payload }}
{%- endmacro %}
