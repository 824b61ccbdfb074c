{# True for the rows of a base model, or of landing, that this model has claimed. #}
{% macro is_pending(rows='') -%}
    {%- set own = brink.progress_names([model.unique_id]) -%}
    {{ rows ~ '.' if rows }}load_seq > {{ brink.progress_of(own, 'max(from_seq)') }}
    and {{ rows ~ '.' if rows }}load_seq <= {{ brink.progress_of(own, 'max(to_seq)') }}
{%- endmacro %}

{# The same for a table that names its batch but has no load number. A replaced batch is left out. #}
{% macro is_pending_batch(batch_id='_etl_batch_id') -%}
    {{ batch_id }} in (
        select batches.batch_id from {{ brink.landing_table('brink_batches') }} as batches
        where {{ brink.is_pending('batches') }} and {{ brink.was_current('batches', brink.built_seq()) }}
    )
{%- endmacro %}
