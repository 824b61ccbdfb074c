{#
    Pre-hook of every incremental model. It records the range of loads (from_seq, to_seq] that the
    model is about to apply. The record commits with the rows or not at all, on a first build and
    a full refresh too.

    Only the root model looks at landing. Every other model goes as far as its parents have gone,
    so one invocation works on one set of batches, whatever lands meanwhile or is selected.
#}
{% macro claim_pending() %}
    {% if execute and model.config.materialized == 'incremental' %}
        {% set own = brink.progress_names([model.unique_id])[0] %}
        {% set parents = brink.progress_names(model.depends_on.nodes) %}
        {% set progress = brink.progress_table() %}

        {% set from_seq %}
            {% if model.config.incremental_strategy == 'brink_keep_published' %}
                least(coalesce(own.to_seq, 0), {{ brink.published_seq() }})
            {% else %}
                coalesce(own.to_seq, 0)
            {% endif %}
        {% endset %}
        {% set to_seq %}
            {% if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') %}
                {# These flags hide rows from the model, so it must not count them as applied. #}
                0
            {% elif parents %}
                {{ brink.progress_of(parents, 'case when count(*) = ' ~ parents | length ~ ' then min(to_seq) else 0 end') }}
            {% else %}
                ledger.load_seq
            {% endif %}
        {% endset %}

        {{ brink.read_super_by_case() }}
        {{ brink.lock(progress) }}

        {% if not is_incremental() %}
            delete from {{ progress }} where model_name = {{ own }};
        {% endif %}

        insert into {{ progress }}
        select
            {{ own }},
            ledger.landing_id,
            {{ from_seq }},
            greatest({{ from_seq }}, {{ to_seq }}),
            coalesce(own.tested_seq, -1),
            '{{ invocation_id }}',
            {{ brink.utc_literal(modules.datetime.datetime.now(run_started_at.tzinfo)) }}
        from {{ brink.landing_table('brink_state') }} as ledger
        left join {{ progress }} as own on own.model_name = {{ own }};

        delete from {{ progress }}
        where model_name = {{ own }} and invocation_id <> '{{ invocation_id }}';

        delete from {{ brink.progress_table('brink_passed_tests') }} where model_name = {{ own }};
    {% endif %}
{% endmacro %}

{% macro utc_literal(moment) -%}
    cast('{{ moment.strftime('%Y-%m-%d %H:%M:%S.%f') }}' as timestamp)
{%- endmacro %}
