{# Format 1 kept these facts by day. The table goes once the view that read it has been replaced. #}
{% macro drop_format_1_table(name) %}
    {% if execute %}
        {% set table = brink.progress_table(name) %}
        {% set root = graph.nodes['model.brink.base_brink__orders'] %}
        {% if adapter.get_relation(root.database, root.schema, name) is not none %}
            drop table if exists {{ table }}
        {% endif %}
    {% endif %}
{% endmacro %}
