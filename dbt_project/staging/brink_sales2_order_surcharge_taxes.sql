with surcharges as (

    select * from {{ ref('base_brink__order_surcharges') }}
    where {{ brink.is_pending() }}

),

taxes as (

    select
        surcharges.company_id,
        surcharges.tenant_id,
        surcharges.business_date,
        surcharges.order_id,
        surcharges.order_key,
        surcharges.order_surcharge_key,
        {{ brink.child_key('surcharges.order_surcharge_key', 'tax') }} as order_surcharge_tax_key,
        {{ brink.ordinal('tax') }} as order_surcharge_tax_ordinal,

        {{ brink.as_integer('tax.Id') }} as order_surcharge_tax_id,
        {{ brink.as_decimal('tax.Amount') }} as amount,
        {{ brink.as_boolean('tax.IsInclusive') }} as is_inclusive,
        {{ brink.as_integer('tax.TaxId') }} as tax_id,

        {{ brink.envelope(
            'surcharges',
            document_order='surcharges.order_ordinal, surcharges.order_surcharge_ordinal, tax_index'
        ) }}

    from {{ brink.each('surcharges.surcharge.Taxes', 'tax') }}

)

select * from taxes
