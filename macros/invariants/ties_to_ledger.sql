{# Batches whose orders and closed net sales differ from what the loader counted as it landed them. #}
{% test ties_to_ledger(model) %}

with expected as (

    {{ brink.batches_under_test() }}

),

found as (

    select
        _etl_batch_id,
        count(*) as order_count,
        sum(case when is_closed then net_sales end) as net_sales
    from {{ model }}
    where {{ brink.is_under_test() }}
    group by _etl_batch_id

)

select expected._etl_batch_id, expected.net_sales as landed_net_sales, found.net_sales
from expected
left join found on expected._etl_batch_id = found._etl_batch_id
where expected.order_count <> coalesce(found.order_count, 0)
    or expected.net_sales <> coalesce(found.net_sales, 0)

{% endtest %}
