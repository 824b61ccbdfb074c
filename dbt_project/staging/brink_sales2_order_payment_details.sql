with payments as (

    select * from {{ ref('base_brink__order_payments') }}
    where {{ brink.is_pending() }}

),

details as (

    select
        payments.company_id,
        payments.tenant_id,
        payments.business_date,
        payments.order_id,
        payments.order_key,
        payments.order_payment_key,
        {{ brink.child_key('payments.order_payment_key', 'detail') }} as order_payment_detail_key,
        {{ brink.ordinal('detail') }} as order_payment_detail_ordinal,

        {{ brink.as_integer('detail.Id') }} as order_payment_detail_id,
        {{ brink.as_decimal('detail.Amount') }} as amount,
        {{ brink.as_integer('detail.EmployeeId') }} as employee_id,
        {{ brink.as_integer('detail.TillNumber') }} as till_number,
        {{ brink.as_decimal('detail.TipAmount') }} as tip_amount,
        {{ brink.as_integer('detail.Type') }} as type,

        {{ brink.envelope(
            'payments',
            document_order='payments.order_ordinal, payments.order_payment_ordinal, detail_index'
        ) }}

    from {{ brink.each('payments.payment.Details', 'detail') }}

)

select * from details
