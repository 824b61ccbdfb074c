{# Without both settings, Redshift reads every mixed-case member as null and says nothing. #}
{% macro read_super_by_case() -%}
    {{ adapter.dispatch('read_super_by_case', 'brink')() }}
{%- endmacro %}

{% macro duckdb__read_super_by_case() -%}
{%- endmacro %}

{% macro redshift__read_super_by_case() -%}
    set enable_case_sensitive_identifier to true;
    set enable_case_sensitive_super_attribute to true;
{%- endmacro %}
