with entries as (

    select * from {{ ref('base_brink__order_entries') }}
    where {{ brink.is_pending() }}

),

promotions as (

    select
        entries.company_id,
        entries.tenant_id,
        entries.business_date,
        entries.order_id,
        entries.order_key,
        entries.order_entry_key,
        {{ brink.child_key('entries.order_entry_key', 'promotion') }} as order_entry_promotion_key,
        {{ brink.ordinal('promotion') }} as order_entry_promotion_ordinal,

        {{ brink.as_integer('promotion.Id') }} as order_entry_promotion_id,
        {{ brink.as_decimal('promotion.Amount') }} as amount,
        {{ brink.as_integer('promotion.OrderPromotionId') }} as order_promotion_id,

        {{ brink.envelope(
            'entries',
            document_order='entries.order_ordinal, entries.order_entry_ordinal, promotion_index'
        ) }}

    from {{ brink.each('entries.entry.Promotions', 'promotion') }}

)

select * from promotions
