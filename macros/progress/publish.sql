{#
    Presentation shows one load, whose number is in brink_published.

    The gate is the model between the tables' tests and the views. `dbt build` reaches it only when
    those tests have passed, so it publishes there and then: the views' tests, and the models
    downstream, see this build. If one of those tests fails, record_build takes the load back.
#}
{% materialization brink_gate, default %}
    {% if invocation_args_dict.which == 'build' %}
        {% call statement('lock') %}{{ brink.lock(brink.progress_table('brink_progress_lock')) }}{% endcall %}
        {% do brink.publish_early(after_table_tests=true) %}
        {% do adapter.commit() %}
    {% endif %}
    {% do store_raw_result('main', message='OK', code='OK', rows_affected=0) %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}

{# Publish if this invocation runs every test that is still to pass, and those on the tables have run. #}
{% macro publish_early(after_table_tests) %}
    {% set progress = brink.read_progress() %}
    {% set models = brink.progress_names(brink.upstream(['model.brink.base_brink__published'])) %}
    {% set seq = brink.lowest_seq(progress, models) %}
    {% if seq > progress.published_seq and not brink.hides_rows() and brink.is_seen_at(progress, models, seq) %}
        {% set unproven = [] %}
        {% for test in brink.outstanding(progress, brink.tests_of_own_models(), seq)
            if not (test.unique_id in selected_resources or brink.is_retry()) or not (after_table_tests or test.reads_published) %}
            {% do unproven.append(test) %}
        {% endfor %}
        {% do brink.publish(progress, seq) if not unproven %}
    {% endif %}
{% endmacro %}

{#
    The tests that keep load `seq` from being published. The package's own must have passed it.
    Anyone else's counts from when it fails until it passes, since a nightly job may not select it.
#}
{% macro outstanding(progress, tests, seq) %}
    {% set found = [] %}
    {% for test in tests if test.can_fail and (test.is_ours or test.unique_id in progress.rows) %}
        {% do found.append(test) if brink.passed_seq(progress, test.unique_id, test.models) < seq %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}

{% macro publish(progress, seq) %}
    {% if seq != progress.published_seq %}
        {% call statement('publish', auto_begin=false) %}
            delete from {{ brink.progress_table('brink_published') }};
            insert into {{ brink.progress_table('brink_published') }} values ('{{ progress.landing_id }}', {{ seq }});
        {% endcall %}
        {% do progress.update({'published_seq': seq}) %}
    {% endif %}
{% endmacro %}
