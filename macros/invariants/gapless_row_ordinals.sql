{# Batches in which _etl_row_ordinal is not exactly 0..n-1. #}
{% macro gapless_row_ordinals(scope, table) %}

select _etl_batch_id, _etl_batch_id as offender
from {{ table }}
where {{ scope.rows }}
group by _etl_batch_id
having min(_etl_row_ordinal) <> 0
    or max(_etl_row_ordinal) <> count(*) - 1
    or count(distinct _etl_row_ordinal) <> count(*)

{% endmacro %}
