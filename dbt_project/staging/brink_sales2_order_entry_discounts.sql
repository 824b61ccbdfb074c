with entries as (

    select * from {{ ref('base_brink__order_entries') }}
    where {{ brink.is_pending() }}

),

discounts as (

    select
        entries.company_id,
        entries.tenant_id,
        entries.business_date,
        entries.order_id,
        entries.order_key,
        entries.order_entry_key,
        {{ brink.child_key('entries.order_entry_key', 'discount') }} as order_entry_discount_key,
        {{ brink.ordinal('discount') }} as order_entry_discount_ordinal,

        {{ brink.as_integer('discount.Id') }} as order_entry_discount_id,
        {{ brink.as_decimal('discount.Amount') }} as amount,
        {{ brink.as_integer('discount.OrderDiscountId') }} as order_discount_id,

        {{ brink.envelope(
            'entries',
            document_order='entries.order_ordinal, entries.order_entry_ordinal, discount_index'
        ) }}

    from {{ brink.each('entries.entry.Discounts', 'discount') }}

)

select * from discounts
