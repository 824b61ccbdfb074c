{# Questions about dbt's graph. No model or test is listed anywhere: they are all found here. #}

{# These nodes, and all that they are built from. #}
{% macro upstream(unique_ids) %}
    {% set nodes = unique_ids | select('in', graph.nodes) | unique | list if execute else [] %}
    {% set parents = [] %}
    {% for unique_id in nodes %}
        {% do parents.extend(graph.nodes[unique_id].depends_on.get('nodes', [])) %}
    {% endfor %}
    {% do return((nodes + (brink.upstream(parents) if parents else [])) | unique | list) %}
{% endmacro %}

{# The names in brink_progress of those of these nodes that record progress. #}
{% macro progress_names(unique_ids, only_deferred=false) %}
    {% set names = [] %}
    {% for unique_id in unique_ids if execute and unique_id in graph.nodes %}
        {% set node = graph.nodes[unique_id] %}
        {% if node.config.materialized == 'brink_incremental' %}
            {% set is_deferred = node.get('defer_relation') and brink.is_deferred(node) %}
            {% set place = node.defer_relation if is_deferred else node %}
            {% do names.append(place.schema ~ '.' ~ place.alias) if is_deferred or not only_deferred %}
        {% endif %}
    {% endfor %}
    {% do return(names) %}
{% endmacro %}

{# True when `--defer` makes ref() point at another target's table. #}
{% macro is_deferred(node) %}
    {% do return(
        node.get('defer_relation') and invocation_args_dict.get('defer') and node.unique_id not in selected_resources
        and (invocation_args_dict.get('favor_state') or not adapter.get_relation(node.database, node.schema, node.alias))
    ) %}
{% endmacro %}

{# `dbt retry` runs what its first try left undone, and is the one command with no list of it. #}
{% macro is_retry() %}
    {% do return(not selected_resources) %}
{% endmacro %}

{# These flags hide rows from models and tests, so no load counts as built or tested under them. #}
{% macro hides_rows() %}
    {% do return(invocation_args_dict.get('empty') or invocation_args_dict.get('sample')) %}
{% endmacro %}

{% macro own_models() %}
    {% do return(
        graph.nodes.values() | selectattr('package_name', 'eq', 'brink') | selectattr('resource_type', 'eq', 'model')
        | map(attribute='unique_id') | list
    ) %}
{% endmacro %}

{# The package's tests, and other people's tests of the package's models alone. #}
{% macro tests_of_own_models() %}
    {% set own, tests = brink.own_models(), [] %}
    {% for test in graph.nodes.values() | selectattr('resource_type', 'eq', 'test') %}
        {% set ours = test.depends_on.nodes | select('in', own) | list %}
        {% if test.package_name == 'brink' or (ours and ours | length == (test.depends_on.nodes | join(' ')).count('model.')) %}
            {% set upstream = brink.upstream(test.depends_on.nodes) %}
            {% set deferred = [] %}
            {% for unique_id in ours if brink.is_deferred(graph.nodes[unique_id]) %}
                {% do deferred.append(unique_id) %}
            {% endfor %}
            {% do tests.append({
                'unique_id': test.unique_id,
                'name': test.name,
                'is_ours': test.package_name == 'brink',
                'can_fail': test.config.severity | lower == 'error' and not (ours and deferred == ours),
                'reads_published': 'model.brink.base_brink__published' in upstream,
                'models': brink.progress_names(upstream),
            }) %}
        {% endif %}
    {% endfor %}
    {% do return(tests) %}
{% endmacro %}
