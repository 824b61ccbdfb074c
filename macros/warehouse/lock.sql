{# Statements that make writers take turns. LOCK stops readers too, so it is for tables that nothing reads. #}
{% macro lock(relation) -%}
    {{ adapter.dispatch('lock', 'brink')(relation) }}
{%- endmacro %}

{% macro duckdb__lock(relation) -%}
{%- endmacro %}

{% macro redshift__lock(relation) -%}
    lock {{ relation }};
{%- endmacro %}

{#
    Begin a hook's transaction by taking these locks. dbt-redshift's lookups leave one open, which
    would keep its read locks and its old snapshot.
#}
{% macro begin_with(locks) %}
    {% call statement('begin', auto_begin=false) %}
        {{ 'commit;' if target.type == 'redshift' }}
        begin;
        {% for relation in locks %}{{ brink.lock(relation) }}{% endfor %}
    {% endcall %}
{% endmacro %}
