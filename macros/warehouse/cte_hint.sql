{# Whether a CTE that is read twice is stored or computed again: `name as cte_hint(stored=true) (`. #}
{% macro cte_hint(stored) -%}
    {{ adapter.dispatch('cte_hint', 'brink')(stored) }}
{%- endmacro %}

{% macro duckdb__cte_hint(stored) -%}
    {{ 'materialized' if stored else 'not materialized' }}
{%- endmacro %}

{% macro redshift__cte_hint(stored) -%}
{%- endmacro %}
