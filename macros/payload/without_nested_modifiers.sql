{# A modifier in a form that every depth shares. A DuckDB struct's type includes its children. #}
{% macro without_nested_modifiers(path) -%}
    {{ adapter.dispatch('without_nested_modifiers', 'brink')(brink.member(path)) }}
{%- endmacro %}

{% macro duckdb__without_nested_modifiers(value) -%}
    struct_update({{ value }}, "Modifiers" := cast(null as boolean))
{%- endmacro %}

{% macro redshift__without_nested_modifiers(value) -%}
    {{ value }}
{%- endmacro %}
