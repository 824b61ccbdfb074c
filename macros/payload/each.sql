{# A from clause with one row for each item of a list: each('entries.entry.Taxes', 'tax'). #}
{% macro each(path, item) -%}
    {{ adapter.dispatch('each', 'brink')(path.split('.')[0], brink.member(path), item) }}
{%- endmacro %}

{% macro duckdb__each(parent, list, item) -%}
    {#- A lateral join "with ordinality" takes twenty times as long. -#}
    (
        select
            *,
            unnest({{ list }}) as {{ item }},
            generate_subscripts({{ list }}, 1) - 1 as {{ item }}_index
        from {{ parent }}
    ) as {{ parent }}
{%- endmacro %}

{% macro redshift__each(parent, list, item) -%}
    {{ parent }} as {{ parent }}, {{ list }} as {{ item }} at {{ item }}_index
{%- endmacro %}
