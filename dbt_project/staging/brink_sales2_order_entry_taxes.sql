with entries as (

    select * from {{ ref('base_brink__order_entries') }}
    where {{ brink.is_pending() }}

),

taxes as (

    select
        entries.company_id,
        entries.tenant_id,
        entries.business_date,
        entries.order_id,
        entries.order_key,
        entries.order_entry_key,
        {{ brink.child_key('entries.order_entry_key', 'tax') }} as order_entry_tax_key,
        {{ brink.ordinal('tax') }} as order_entry_tax_ordinal,

        {{ brink.as_integer('tax.Id') }} as order_entry_tax_id,
        {{ brink.as_decimal('tax.Amount') }} as amount,
        {{ brink.as_boolean('tax.IsInclusive') }} as is_inclusive,
        {{ brink.as_integer('tax.TaxId') }} as tax_id,

        {{ brink.envelope(
            'entries',
            document_order='entries.order_ordinal, entries.order_entry_ordinal, tax_index'
        ) }}

    from {{ brink.each('entries.entry.Taxes', 'tax') }}

)

select * from taxes
