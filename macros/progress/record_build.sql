{#
    on-run-end: record which tests passed, so that `dbt build`, `dbt run` then `dbt test`, and `dbt
    retry` all add up. When every model is at the same load and every test has passed it, that load
    is tested: presentation shows it, and the ledger lets `export` take it.
#}
{% macro record_build(results) %}
    {% if execute and brink.is_involved() %}
        {% set tests, outcomes = brink.tests_of_own_models(), {} %}
        {% set test_ids = tests | map(attribute='unique_id') | list %}
        {% for result in results if not brink.hides_rows() and (result.node.package_name == 'brink' or result.node.unique_id in test_ids) %}
            {% do outcomes.update({result.node.unique_id: result}) %}
            {% do brink.explain_failure(result) if result.status == 'fail' %}
        {% endfor %}
        {% set statuses = outcomes.values() | map(attribute='status') | list %}

        {% set is_production = brink.builds_the_loaders_tables() %}
        {% do brink.begin_with(
            [brink.progress_table('brink_progress_lock')] + ([brink.landing_table('brink_lock')] if is_production else [])
        ) %}
        {% set progress = brink.read_progress() %}
        {% set models = brink.progress_names(brink.own_models()) %}
        {% set seq = progress.rows.values() | selectattr('node', 'in', models) | map(attribute='load_seq') | max | default(0) %}
        {% set is_built = brink.lowest_seq(progress, models) == seq and 'error' not in statuses %}
        {% set changed, failed_again = [], [] %}

        {% for test in tests if test.unique_id in outcomes and (progress.published_seq == seq or not test.reads_published) %}
            {% do brink.note_test(progress, changed, test, outcomes[test.unique_id].status, seq) %}
        {% endfor %}

        {# A test of a view has seen the load before this one, so it runs again before anyone else can. #}
        {% if is_built and progress.published_seq != seq
            and not brink.outstanding(progress, tests, seq) | rejectattr('reads_published') | list %}
            {% do brink.publish(progress, seq) %}
            {% for test in tests if test.reads_published and test.can_fail and outcomes.get(test.unique_id, {}).status in ('pass', 'warn', 'fail') %}
                {% set node = outcomes[test.unique_id].node %}
                {% set query = get_test_sql(node.compiled_code, node.config.fail_calc, node.config.warn_if, node.config.error_if, none) %}
                {% set fails = run_query(query)[0].should_error %}
                {% do brink.note_test(progress, changed, test, 'fail' if fails else 'pass', seq) %}
                {% do failed_again.append(test.name) if fails %}
            {% endfor %}
            {% set is_on_trial = true %}
        {% endif %}

        {% set outstanding = brink.outstanding(progress, tests, seq) %}
        {% if is_built and not outstanding %}
            {% do brink.note_row(progress, changed, 'tested', seq, 0) %}
            {% do progress.update({'tested_seq': seq}) %}
        {% else %}
            {% if is_on_trial or brink.is_retry() or 'fail' in statuses or 'error' in statuses or 'skipped' in statuses %}
                {% do brink.publish(progress, progress.tested_seq) %}
            {% endif %}
            {% if is_built and seq > progress.tested_seq and invocation_args_dict.which in ('build', 'test') %}
                {% do log(
                    'brink: the new load is not published until these tests pass: '
                    ~ outstanding[:5] | map(attribute='name') | join(', ') ~ (', ...' if outstanding[5:] else ''), info=true
                ) %}
            {% endif %}
        {% endif %}
        {% do brink.save_rows(progress, changed) %}

        {% if is_production %}
            {% set vouched = [progress.tested_seq if 'tested' in progress.rows else -1, brink.lowest_seq(progress, models)] %}
            {% for test in outstanding %}
                {% do vouched.append(brink.passed_seq(progress, test.unique_id, test.models)) %}
            {% endfor %}
            {% do brink.update_ledger(
                brink.lowest_seq(progress, models), vouched | min, seq, is_whole=not statuses | reject('in', ('success', 'pass', 'warn')) | list
            ) %}
        {% endif %}
        {% do run_query('commit') %}

        {# A statement that fails, since raising an error here would cost the run its results file. #}
        {% if failed_again %}
            select cast({{ brink.texts(['not published, since it fails ' ~ failed_again | join(', ')]) }} as integer)
        {% endif %}
    {% endif %}
{% endmacro %}

{% macro note_test(progress, changed, test, status, seq) %}
    {% set basis = brink.basis(progress, test.models) %}
    {% if status in ('fail', 'error') %}
        {# A failure among rows that passed before means that they changed, so all are tested again. #}
        {% set before = brink.passed_seq(progress, test.unique_id, test.models) if test.is_ours else progress.tested_seq %}
        {% do brink.note_row(progress, changed, test.unique_id, before if brink.is_nightly() and before < seq else -1, basis) %}
    {% elif status in ('pass', 'warn') and brink.is_seen_at(progress, test.models, seq) %}
        {% if test.is_ours %}
            {% do brink.note_row(progress, changed, test.unique_id, seq, basis) %}
        {% elif progress.rows.pop(test.unique_id, none) %}
            {% do changed.append(test.unique_id) %}
        {% endif %}
    {% endif %}
{% endmacro %}

{% macro note_row(progress, changed, name, seq, basis) %}
    {% do progress.rows.update({name: {'node': name, 'load_seq': seq, 'basis': basis}}) %}
    {% do changed.append(name) %}
{% endmacro %}

{% macro save_rows(progress, changed) %}
    {% if changed %}
        {% call statement('save', auto_begin=false) %}
            delete from {{ brink.progress_table() }} where node in {{ brink.texts(changed) }};
            {% for row in progress.rows.values() if row.node in changed %}
                {{ 'insert into ' ~ brink.progress_table() ~ ' values' if loop.first else ',' }}
                ({{ brink.texts([row.node]) }}, '{{ progress.landing_id }}', {{ row.load_seq }}, {{ row.load_seq }}, 0, {{ row.basis }}, '', '')
            {% endfor %}
        {% endcall %}
    {% endif %}
{% endmacro %}
