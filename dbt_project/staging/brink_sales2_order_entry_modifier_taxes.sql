with modifiers as (

    select * from {{ ref('base_brink__order_entry_modifiers') }}
    where {{ brink.is_pending() }}

),

taxes as (

    select
        modifiers.company_id,
        modifiers.tenant_id,
        modifiers.business_date,
        modifiers.order_id,
        modifiers.order_key,
        modifiers.order_entry_key,
        modifiers.order_entry_modifier_key,
        {{ brink.child_key('modifiers.order_entry_modifier_key', 'tax') }} as order_entry_modifier_tax_key,
        {{ brink.ordinal('tax') }} as order_entry_modifier_tax_ordinal,

        {{ brink.as_integer('tax.Id') }} as order_entry_modifier_tax_id,
        {{ brink.as_decimal('tax.Amount') }} as amount,
        {{ brink.as_boolean('tax.IsInclusive') }} as is_inclusive,
        {{ brink.as_integer('tax.TaxId') }} as tax_id,

        {{ brink.envelope(
            'modifiers',
            document_order='modifiers.order_ordinal, modifiers.order_entry_ordinal, modifiers.closing_path, tax_index'
        ) }}

    from {{ brink.each('modifiers.modifier.Taxes', 'tax') }}

)

select * from taxes
