with modifiers as (

    select * from {{ ref('base_brink__order_entry_modifiers') }}
    where {{ brink.is_pending() }}

),

promotions as (

    select
        modifiers.company_id,
        modifiers.tenant_id,
        modifiers.business_date,
        modifiers.order_id,
        modifiers.order_key,
        modifiers.order_entry_key,
        modifiers.order_entry_modifier_key,
        {{ brink.child_key('modifiers.order_entry_modifier_key', 'promotion') }} as order_entry_modifier_promotion_key,
        {{ brink.ordinal('promotion') }} as order_entry_modifier_promotion_ordinal,

        {{ brink.as_integer('promotion.Id') }} as order_entry_modifier_promotion_id,
        {{ brink.as_decimal('promotion.Amount') }} as amount,
        {{ brink.as_integer('promotion.OrderPromotionId') }} as order_promotion_id,

        {{ brink.envelope(
            'modifiers',
            document_order='modifiers.order_ordinal, modifiers.order_entry_ordinal, modifiers.closing_path, promotion_index'
        ) }}

    from {{ brink.each('modifiers.modifier.Promotions', 'promotion') }}

)

select * from promotions
