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
        payments.order_id,
        payments.employee_id,
        coalesce(orders.is_closed, false) as is_closed,
        coalesce(payments.amount, 0) as amount,
        coalesce(payments.tip_amount, 0) as tips

    from payments
    inner join orders on payments.order_key = orders.order_key

)

select * from facts
