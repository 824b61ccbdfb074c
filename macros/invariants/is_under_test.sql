{# `--select tag:nightly` tests only the batches that are waiting. Anything else tests them all. #}
{% macro is_nightly() %}
    {% set selection = (invocation_args_dict.get('select') or []) | join(' ') %}
    {% do return('tag:nightly' in modules.re.split('[ ,+]', selection)) %}
{% endmacro %}

{# The last load up to which this test's models are known to be right. #}
{% macro tested_seq(unique_ids=none) -%}
    {%- if brink.is_nightly() -%}
        {{ brink.progress_of(brink.progress_names(unique_ids or model.depends_on.nodes), 'coalesce(min(tested_seq), -1)') }}
    {%- else -%}
        -1
    {%- endif -%}
{%- endmacro %}

{#
    True for the rows that a test must check. After a partial build, a batch that only some of the
    test's models have applied is left for the build that completes it.
#}
{% macro is_under_test(batch_id='_etl_batch_id') -%}
    {%- set models = brink.progress_names(model.depends_on.nodes) -%}
    true
    {%- if brink.is_nightly() %}
        and {{ batch_id }} in (
            select batch_id from {{ brink.landing_table('brink_batches') }} where load_seq > {{ brink.tested_seq() }}
        )
    {%- endif %}
    {%- if models | length > 1 %}
        and {{ batch_id }} not in ({{ brink.changed_batches(
            brink.progress_of(models, 'min(to_seq)'), brink.progress_of(models, 'max(to_seq)')
        ) }})
    {%- endif %}
{%- endmacro %}

{# A query for the batches that the tables should hold, as far as a test must check them. #}
{% macro batches_under_test() -%}
    select batches.batch_id as _etl_batch_id, batches.order_count, batches.net_sales
    from {{ brink.landing_table('brink_batches') }} as batches
    where {{ brink.was_current('batches', brink.built_seq()) }}
        and batches.load_seq > {{ brink.tested_seq() }}
{%- endmacro %}
