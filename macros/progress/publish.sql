{# The tests that must pass before a load is published. #}
{% macro required_tests() %}
    {% set tests = [] %}
    {% for node in graph.nodes.values() if node.unique_id.startswith('test.brink.') %}
        {% if node.config.severity | lower == 'error' %}
            {% do tests.append(node) %}
        {% endif %}
    {% endfor %}
    {% do return(tests) %}
{% endmacro %}

{# Statements that publish the load which every model has as `column`, if they all agree. #}
{% macro publish(column, condition='true') %}
    {% set models = brink.progress_names(graph.nodes.keys()) %}
    {% set published = brink.progress_table('brink_published') %}

    insert into {{ published }}
    select landing_id, max({{ column }}) from {{ brink.progress_table() }}
    where model_name in ({{ models | join(', ') }}) and {{ condition }}
    group by landing_id
    having count(*) = {{ models | length }} and min({{ column }}) = max({{ column }})
        and max({{ column }}) > {{ brink.published_seq() }};

    delete from {{ published }} where load_seq < {{ brink.published_seq() }};
{% endmacro %}

{#
    Post-hook of the model that stands between the tests and presentation. In a `dbt build` of
    everything, being run at all proves that the tests passed, so it publishes at once and models
    downstream of presentation see this build. Any other invocation leaves it to record_build.
#}
{% macro publish_if_tested() %}
    {% if execute and invocation_args_dict.which == 'build' %}
        {% set upstream = model.depends_on.nodes | list %}
        {% for _ in range(4) %}
            {% for unique_id in upstream | unique | list if unique_id.startswith('model.') %}
                {% do upstream.extend(graph.nodes[unique_id].depends_on.nodes) %}
            {% endfor %}
        {% endfor %}
        {% set unproven = [] %}
        {% for test in brink.required_tests()
            if test.unique_id not in selected_resources or test.depends_on.nodes | reject('in', upstream) | list %}
            {% do unproven.append(test) %}
        {% endfor %}
        {% if not unproven %}
            {{ brink.lock(brink.progress_table()) }}
            {{ brink.publish('to_seq', "invocation_id = '" ~ invocation_id ~ "'") }}
        {% endif %}
    {% endif %}
{% endmacro %}
