with payments as (

    select * from {{ ref('base_brink__order_payments') }}
    where {{ brink.is_pending() }}

),

pairs as (

    select
        payments.company_id,
        payments.tenant_id,
        payments.business_date,
        payments.order_id,
        payments.order_key,
        payments.order_payment_key,
        {{ brink.child_key('payments.order_payment_key', 'pair') }} as order_payment_additional_data_key,
        {{ brink.ordinal('pair') }} as order_payment_additional_data_ordinal,

        {{ brink.as_text('pair.Name') }} as name,
        -- A null length gives a null value.
        left(
            {{ brink.as_text('pair.Value') }},
            case when lower({{ brink.as_text('pair.Name') }}) like '%token%' then null else 65535 end
        ) as value,

        {{ brink.envelope(
            'payments',
            document_order='payments.order_ordinal, payments.order_payment_ordinal, pair_index'
        ) }}

    from {{ brink.each('payments.payment.AdditionalData', 'pair') }}

)

select * from pairs
