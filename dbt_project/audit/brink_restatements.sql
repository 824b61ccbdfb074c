with batches as (

    select * from {{ source('brink_landing', 'brink_batches').render() }}
    where operation_name = 'Sales2.GetOrders'

),

restatements as (

    select
        later.company_id,
        later.tenant_id,
        later.business_date,
        later.ended_at as restated_at,
        later.trigger_type,
        later.requested_by,
        earlier.batch_id as batch_id_before,
        later.batch_id as batch_id_after,
        earlier.order_count as orders_before,
        later.order_count as orders_after,
        earlier.net_sales as net_sales_before,
        later.net_sales as net_sales_after,
        later.net_sales - earlier.net_sales as net_sales_change

    from batches as later
    inner join batches as earlier on later.replaces_batch_id = earlier.batch_id

)

select * from restatements
