with orders as (

    select * from {{ ref('base_brink__orders') }}
    where {{ brink.is_pending() }}

),

taxes as (

    select
        orders.company_id,
        orders.tenant_id,
        orders.business_date,
        orders.order_id,
        orders.order_key,
        {{ brink.child_key('orders.order_key', 'tax') }} as order_tax_key,
        {{ brink.ordinal('tax') }} as order_tax_ordinal,

        {{ brink.as_integer('tax.Id') }} as order_tax_id,
        {{ brink.as_decimal('tax.Amount') }} as amount,
        {{ brink.as_integer('tax.TaxId') }} as tax_id,

        {{ brink.envelope('orders', document_order='orders.order_ordinal, tax_index') }}

    from {{ brink.each('orders.document.Taxes', 'tax') }}

)

select * from taxes
