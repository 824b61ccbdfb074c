with orders as (

    select * from {{ ref('base_brink__orders') }}
    where {{ brink.is_pending() }}

),

promotions as (

    select
        orders.company_id,
        orders.tenant_id,
        orders.business_date,
        orders.order_id,
        orders.order_key,
        {{ brink.child_key('orders.order_key', 'promotion') }} as order_promotion_key,
        {{ brink.ordinal('promotion') }} as order_promotion_ordinal,

        {{ brink.as_integer('promotion.Id') }} as order_promotion_id,
        {{ brink.as_decimal('promotion.Amount') }} as amount,
        {{ brink.as_integer('promotion.ApproverEmployeeId') }} as approver_employee_id,
        {{ brink.as_integer('promotion.EmployeeId') }} as employee_id,
        {{ brink.as_text('promotion.Name') }} as name,
        {{ brink.as_integer('promotion.PromotionId') }} as promotion_id,

        {{ brink.envelope('orders', document_order='orders.order_ordinal, promotion_index') }}

    from {{ brink.each('orders.document.Promotions', 'promotion') }}

)

select * from promotions
