{# True for a batch that was current when the last build passed its tests. #}
{% macro is_published(batch_id='_etl_batch_id') -%}
    {{ batch_id }} in (
        select published.batch_id from {{ brink.landing_table('brink_batches') }} as published
        where {{ brink.was_current('published', brink.published_seq()) }}
    )
{%- endmacro %}
