with orders as (

    select * from {{ ref('base_brink__orders') }}
    where {{ brink.is_pending() }}

),

discounts as (

    select
        orders.company_id,
        orders.tenant_id,
        orders.business_date,
        orders.order_id,
        orders.order_key,
        {{ brink.child_key('orders.order_key', 'discount') }} as order_discount_key,
        {{ brink.ordinal('discount') }} as order_discount_ordinal,

        {{ brink.as_integer('discount.Id') }} as order_discount_id,
        {{ brink.as_decimal('discount.Amount') }} as amount,
        {{ brink.as_integer('discount.ApproverEmployeeId') }} as approver_employee_id,
        {{ brink.as_integer('discount.DiscountId') }} as discount_id,
        {{ brink.as_integer('discount.EmployeeId') }} as employee_id,
        {{ brink.as_text('discount.ExternalLoyaltyAccount') }} as external_loyalty_account,
        {{ brink.as_integer('discount.LoyaltyRewardId') }} as loyalty_reward_id,
        {{ brink.as_text('discount.Name') }} as name,
        {{ brink.as_integer('discount.Source') }} as source,

        {{ brink.envelope('orders', document_order='orders.order_ordinal, discount_index') }}

    from {{ brink.each('orders.document.Discounts', 'discount') }}

)

select * from discounts
