with orders as (

    select * from {{ ref('brink_sales2_orders') }}
    where {{ brink.is_pending_batch() }}

),

payments as (

    select * from {{ ref('brink_sales2_order_payments') }}
    where {{ brink.is_pending_batch() }} and not coalesce(is_deleted, false)

),

facts as (

    select
        payments.company_id,
        payments.tenant_id,
        payments.business_date,
        payments._etl_batch_id,
        payments.payment_business_date,
        payments.tender_id,
        count(*) as payments,
        coalesce(sum(payments.amount), 0) as amount,
        coalesce(sum(payments.tip_amount), 0) as tips,
        coalesce(sum(case when orders.is_closed then 0 else payments.amount end), 0) as open_order_amount

    from payments
    inner join orders on payments.order_key = orders.order_key
    group by 1, 2, 3, 4, 5, 6

)

select * from facts
