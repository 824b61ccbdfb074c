{# `--select tag:nightly` tests only the batches that are waiting. Anything else tests them all. #}
{% macro is_nightly() %}
    {% set selection = (invocation_args_dict.get('select') or []) | join(' ') %}
    {% do return('tag:nightly' in modules.re.split('[ ,+]', selection)) %}
{% endmacro %}

{#
    What a test has to check, so that its nightly cost does not grow with history:

    cte       a with clause that defines batches_under_test, with the loader's order_count and net_sales
    rows      a condition for their rows in any table that has _etl_batch_id and business_date
    dates     a literal range of their dates, and of the batches that they replaced
    loads     a literal bound on load_seq, for the base models

    A batch that only some of the test's models have built is left for the build that completes it.
#}
{% macro under_test() %}
    {% set upstream = brink.upstream(model.depends_on.nodes) if execute else [] %}
    {% set found = {'after': -1, 'dates': 'true'} %}
    {% if brink.hides_rows() %}
        {% do found.update({'after': 9223372036854775807}) %}
    {% elif execute and brink.is_nightly() %}
        {% set root = graph.nodes['model.brink.base_brink__orders'] %}
        {% if adapter.get_relation(root.database, root.schema, 'brink_progress_lock') %}
            {% set models = brink.progress_names(upstream) %}
            {% set progress = brink.read_progress(models, since=model.unique_id) %}
            {% set after = brink.passed_seq(progress, model.unique_id, models) %}
            {% do found.update({'after': after, 'dates': progress.dates}) if after > 0 %}
        {% endif %}
    {% endif %}
    {% set batches %}
        select batches.batch_id as _etl_batch_id, batches.business_date, batches.load_seq, batches.order_count, batches.net_sales
        from {{ brink.landing_table('brink_batches') }} as batches
        where {{ found.dates }} and batches.load_seq > {{ found.after }} and batches.load_seq <= {{ brink.built_seq(upstream) }}
            and {{ brink.was_current('batches', brink.built_seq(['model.brink.base_brink__orders'])) }}
    {% endset %}
    {% do return({
        'cte': 'with batches_under_test as (' ~ batches ~ ')',
        'rows': found.dates ~ ' and _etl_batch_id in (select tested._etl_batch_id from batches_under_test as tested)',
        'dates': found.dates,
        'loads': 'load_seq > ' ~ found.after,
    }) %}
{% endmacro %}
