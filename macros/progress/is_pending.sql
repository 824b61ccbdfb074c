{#
    Conditions that keep a brink_incremental model from reading old rows. The compiled SQL has marks
    that select everything, and the materialization puts literal bounds in their place.
#}

{# For a base model, which is sorted by load number. #}
{% macro is_pending() -%}
    true /* the new loads */
{%- endmacro %}

{# For any table that names its batch and its business date. #}
{% macro is_pending_batch(batch_id='_etl_batch_id') -%}
    true /* their dates */ and {{ batch_id }} in (
        select batches.batch_id from {{ brink.landing_table('brink_batches') }} as batches
        where batches.is_current /* the new batches */
    )
{%- endmacro %}

{# A model's SQL for the loads after `from_seq`, up to `to_seq`. The last filter makes those above optional. #}
{% macro pending_rows(sql, from_seq, to_seq, dates) %}
    {% set query %}
        select * from (
            {{ sql }}
        ) as model_rows
        where {{ brink.is_pending_batch() }}
    {% endset %}
    {% do return(query
        | replace('true /* the new loads */', 'load_seq > ' ~ from_seq ~ ' and load_seq <= ' ~ to_seq)
        | replace('true /* their dates */', dates if from_seq else 'true')
        | replace(
            'batches.is_current /* the new batches */',
            'batches.load_seq > ' ~ from_seq ~ ' and ' ~ brink.was_current('batches', to_seq)
        )
    ) %}
{% endmacro %}
