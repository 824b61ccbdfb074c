{#
    on-run-end: record which tests passed. A pass stands until one of the test's models runs again,
    so `dbt build`, `dbt run` then `dbt test`, and `dbt retry` all add up. When every model is at
    the same load and every test stands, that load is published to presentation and to export.
#}
{% macro record_build(results) %}
    {% set ours = results | selectattr('node.package_name', 'eq', 'brink') | list if execute else [] %}
    {% if ours %}
        {% set progress = brink.progress_table() %}
        {% set passes = brink.progress_table('brink_passed_tests') %}
        {% set models = brink.progress_names(graph.nodes.keys()) %}
        {% set required, ran, passed = [], [], [] %}
        {% set outcomes = {} %}
        {% for result in ours %}
            {% do outcomes.update({result.node.unique_id: result.status}) %}
        {% endfor %}

        {% set failed_models = [] %}
        {% for test in brink.required_tests() %}
            {% for name in brink.progress_names(test.depends_on.nodes) %}
                {% set pair = "'" ~ name.strip("'") ~ ' ' ~ test.name ~ "'" %}
                {% set outcome = outcomes.get(test.unique_id) %}
                {% do required.append(pair) %}
                {% if outcome == 'pass' %}
                    {% do passed.append('(' ~ name ~ ', ' ~ pair ~ ')') %}
                {% elif outcome in ('fail', 'error') %}
                    {% do failed_models.append(name) %}
                {% endif %}
                {% if outcome in ('pass', 'fail', 'error') %}
                    {% do ran.append(pair) %}
                {% endif %}
            {% endfor %}
        {% endfor %}

        begin;
        {{ brink.lock(progress) }}
        {% if brink.builds_the_loaders_tables() %}
            {{ brink.lock(brink.landing_table('brink_state')) }}
        {% endif %}

        {% if ran %}
            delete from {{ passes }} where test_name in ({{ ran | join(', ') }});
        {% endif %}
        {% if passed %}
            insert into {{ passes }} values {{ passed | join(', ') }};

            {# Another invocation moved these models on while this one was testing them. #}
            delete from {{ passes }} where model_name in (
                select model_name from {{ progress }}
                where invocation_id <> '{{ invocation_id }}' and claimed_at > {{ brink.utc_literal(run_started_at) }}
            );
        {% endif %}

        {# A failure among rows that passed before means that they changed: test everything again. #}
        {% if failed_models and not brink.is_nightly() %}
            update {{ progress }} set tested_seq = -1 where model_name in ({{ failed_models | unique | join(', ') }});
        {% endif %}

        {% if 'error' not in outcomes.values() %}
            {% set is_tested %}
                {{ brink.progress_of(models, 'count(*)') }} = {{ models | length }}
                and {{ brink.progress_of(models, 'max(to_seq) - min(to_seq)') }} = 0
                and (select count(*) from {{ passes }} where test_name in ({{ required | join(', ') }})) = {{ required | length }}
            {% endset %}
            update {{ progress }} set tested_seq = to_seq where {{ is_tested }};
            {{ brink.publish('tested_seq') }}
        {% endif %}

        {% if brink.builds_the_loaders_tables() %}
            {{ brink.update_ledger(models) }}
        {% endif %}
        commit;
    {% endif %}
{% endmacro %}
