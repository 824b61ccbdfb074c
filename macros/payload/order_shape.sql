{% macro max_modifier_depth() %}
    {% do return(8) %}
{% endmacro %}

{#
    The struct that DuckDB parses a payload into. Past the last level of modifiers only the list's
    length is read, so that a deeper order fails a test.
#}
{% macro order_shape(depth=none) %}
    {% do return(brink.row_shape(brink.row_shapes(), 'order', depth or brink.max_modifier_depth())) %}
{% endmacro %}

{% macro row_shape(shapes, row, depth) %}
    {% set found = {} %}
    {% for member, shape in shapes[row].items() %}
        {% if shape is string and shape in shapes %}
            {% do found.update({member: brink.row_shape(shapes, shape, depth)}) %}
        {% elif shape is string or shape is mapping %}
            {% do found.update({member: shape}) %}
        {% elif shape[0] != row %}
            {% do found.update({member: [brink.row_shape(shapes, shape[0], depth)]}) %}
        {% else %}
            {% do found.update({member: [brink.row_shape(shapes, row, depth - 1) if depth > 1 else 'boolean']}) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
