with orders as (

    select * from {{ ref('base_brink__orders') }}
    where {{ brink.is_pending() }}

),

payments as (

    select
        {{ brink.lineage('orders') }},
        {{ brink.child_key('orders.order_key', 'payment') }} as order_payment_key,
        {{ brink.ordinal('payment') }} as order_payment_ordinal,
        payment,

        {{ brink.list_length('payment.Details') }} as detail_count,
        {{ brink.list_length('payment.AdditionalData') }} as additional_data_count,
        {{ brink.object_count('payment.CreditCardTransactionInformation') }} as transaction_count

    from {{ brink.each('orders.document.Payments', 'payment') }}

)

select * from payments
