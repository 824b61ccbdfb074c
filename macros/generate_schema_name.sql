{#
    The two shipped targets use bare schema names. dbt looks for these variants in the root project
    only, so a project that installs this one keeps its own naming.
#}
{% macro duckdb__generate_schema_name(custom_schema_name, node) -%}
    {{ brink.shipped_schema_name(custom_schema_name, node) }}
{%- endmacro %}

{% macro redshift__generate_schema_name(custom_schema_name, node) -%}
    {{ brink.shipped_schema_name(custom_schema_name, node) }}
{%- endmacro %}

{% macro shipped_schema_name(custom_schema_name, node) -%}
    {%- if custom_schema_name and target.name in ('duckdb', 'redshift') -%}
        {{ custom_schema_name | trim }}
    {%- else -%}
        {{ dbt.default__generate_schema_name(custom_schema_name, node) }}
    {%- endif -%}
{%- endmacro %}
