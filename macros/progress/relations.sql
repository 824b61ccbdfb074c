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

{# The names under which these nodes record progress, as SQL literals. Only incremental models do. #}
{% macro progress_names(unique_ids) %}
    {% set names = [] %}
    {% for unique_id in unique_ids if execute and unique_id.startswith('model.brink.') %}
        {% set node = graph.nodes[unique_id] %}
        {% if node.config.materialized == 'incremental' %}
            {% do names.append("'" ~ node.schema ~ '.' ~ node.alias ~ "'") %}
        {% endif %}
    {% endfor %}
    {% do return(names | unique | list) %}
{% endmacro %}

{# One number from the progress of the named models. #}
{% macro progress_of(names, expression) -%}
    (select {{ expression }} from {{ brink.progress_table() }} where model_name in ({{ names | join(', ') }}))
{%- endmacro %}

{# True for a ledger row that was its tenant-day's current batch after load number `seq`. #}
{% macro was_current(batches, seq) -%}
    {{ batches }}.load_seq <= {{ seq }}
    and coalesce({{ batches }}.superseded_seq, 9223372036854775807) > {{ seq }}
{%- endmacro %}

{# The load that this target's build has reached: the root model fixes it for all the others. #}
{% macro built_seq() -%}
    {{ brink.progress_of(brink.progress_names(['model.brink.base_brink__orders']), 'max(to_seq)') }}
{%- endmacro %}

{# The last load that passed every test. #}
{% macro published_seq() -%}
    (select coalesce(max(load_seq), 0) from {{ brink.progress_table('brink_published') }})
{%- endmacro %}
