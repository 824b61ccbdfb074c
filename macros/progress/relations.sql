{#
    The bookkeeping tables. They are found through the graph and not through ref() or source(), so
    that selecting one model does not pull in every test that reads them.
#}
{% macro landing_table(name) -%}
    {%- if execute -%}
        {%- set landing = graph.sources['source.brink.brink_landing.brink_getorders'] -%}
        {{ api.Relation.create(landing.database, landing.schema, name) }}
    {%- endif -%}
{%- endmacro %}

{% macro landing_schema() -%}
    {{ brink.landing_table(none) }}
{%- endmacro %}

{# Each dbt target keeps its progress beside its own base models, so a developer's stays apart. #}
{% macro progress_table(name='brink_progress') -%}
    {%- if execute -%}
        {%- set root = graph.nodes['model.brink.base_brink__orders'] -%}
        {{ api.Relation.create(root.database, root.schema, name) }}
    {%- endif -%}
{%- endmacro %}

{# True for a row of brink_batches that had its tenant-day's orders after load number `seq`. #}
{% macro was_current(batches, seq) -%}
    {{ batches }}.operation_name = 'Sales2.GetOrders' and {{ batches }}.load_seq <= {{ seq }}
    and coalesce({{ batches }}.superseded_seq, 9223372036854775807) > {{ seq }}
{%- endmacro %}

{# The last load that all these models have built, as a subquery. #}
{% macro built_seq(unique_ids) -%}
    {%- set names = brink.progress_names(unique_ids) -%}
    (
        select case when count(*) = {{ names | length }} then min(load_seq) else 0 end
        from {{ brink.progress_table() }} where node in {{ brink.texts(names) }}
    )
{%- endmacro %}

{# A list for `in`. #}
{% macro texts(values) -%}
    ('{{ values | map('replace', "'", "''") | join("', '") }}')
{%- endmacro %}
