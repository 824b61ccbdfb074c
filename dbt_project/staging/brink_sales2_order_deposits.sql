with orders as (

    select * from {{ ref('base_brink__orders') }}
    where {{ brink.is_pending() }}

),

deposits as (

    select
        orders.company_id,
        orders.tenant_id,
        orders.business_date,
        orders.order_id,
        orders.order_key,
        {{ brink.child_key('orders.order_key', 'deposit') }} as order_deposit_key,
        {{ brink.ordinal('deposit') }} as order_deposit_ordinal,

        {{ brink.as_integer('deposit.Id') }} as order_deposit_id,
        {{ brink.as_decimal('deposit.Amount') }} as amount,
        {{ brink.as_date('deposit.BusinessDate') }} as deposit_business_date,
        {{ brink.as_integer('deposit.EmployeeId') }} as employee_id,
        {{ brink.as_boolean('deposit.IsApplied') }} as is_applied,
        {{ brink.as_boolean('deposit.IsDeleted') }} as is_deleted,
        {{ brink.as_boolean('deposit.IsReversal') }} as is_reversal,
        {{ brink.as_integer('deposit.OriginalOrderDepositId') }} as original_order_deposit_id,
        {{ brink.as_integer('deposit.PaymentId') }} as payment_id,
        {{ brink.as_integer('deposit.TenderId') }} as tender_id,

        {{ brink.envelope('orders', document_order='orders.order_ordinal, deposit_index') }}

    from {{ brink.each('orders.document.Deposits', 'deposit') }}

)

select * from deposits
