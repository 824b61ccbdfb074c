with modifiers as (

    select * from {{ ref('base_brink__order_entry_modifiers') }}
    where {{ brink.is_pending() }}

),

typed as (

    select
        modifiers.company_id,
        modifiers.tenant_id,
        modifiers.business_date,
        modifiers.order_id,
        modifiers.order_key,
        modifiers.order_entry_key,
        modifiers.order_entry_modifier_key,
        modifiers.order_entry_modifier_ordinal,
        modifiers.parent_modifier_key,
        modifiers.modifier_depth,

        {{ brink.as_integer('modifiers.modifier.Id') }} as order_entry_modifier_id,
        {{ brink.as_decimal('modifiers.modifier.DisplayPrice') }} as display_price,
        {{ brink.as_decimal('modifiers.modifier.GrossSales') }} as gross_sales,
        {{ brink.as_decimal('modifiers.modifier.ItemGrossSales') }} as item_gross_sales,
        {{ brink.as_integer('modifiers.modifier.ItemId') }} as item_id,
        {{ brink.as_decimal('modifiers.modifier.ItemNetSales') }} as item_net_sales,
        {{ brink.as_integer('modifiers.modifier.ModifierCodeId') }} as modifier_code_id,
        {{ brink.as_integer('modifiers.modifier.ModifierGroupId') }} as modifier_group_id,
        {{ brink.as_decimal('modifiers.modifier.NetSales') }} as net_sales,
        {{ brink.as_decimal('modifiers.modifier.Price') }} as price,

        {{ brink.envelope(
            'modifiers',
            document_order='modifiers.order_ordinal, modifiers.order_entry_ordinal, modifiers.modifier_path'
        ) }}

    from modifiers

)

select * from typed
