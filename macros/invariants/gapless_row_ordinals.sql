{# Batches in which _etl_row_ordinal is not exactly 0..n-1. #}
{% test gapless_row_ordinals(model) %}

select _etl_batch_id, count(*) as row_count, max(_etl_row_ordinal) as last_ordinal
from {{ model }}
where {{ brink.is_under_test() }}
group by _etl_batch_id
having min(_etl_row_ordinal) <> 0
    or max(_etl_row_ordinal) <> count(*) - 1
    or count(distinct _etl_row_ordinal) <> count(*)

{% endtest %}
