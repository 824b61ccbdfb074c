{# Batches whose orders and closed net sales differ from what the loader counted as it landed them. #}
{% macro ties_to_ledger(scope, table) %}

select expected._etl_batch_id, expected._etl_batch_id as offender
from batches_under_test as expected
left join (
    select _etl_batch_id, count(*) as order_count, sum(case when is_closed then net_sales end) as net_sales
    from {{ table }}
    where {{ scope.rows }}
    group by _etl_batch_id
) as found on expected._etl_batch_id = found._etl_batch_id
where expected.order_count <> coalesce(found.order_count, 0)
    or expected.net_sales <> coalesce(found.net_sales, 0)

{% endmacro %}
