with orders as (

    select * from {{ ref('base_brink__orders') }}
    where {{ brink.is_pending() }}

),

surcharges as (

    select
        {{ brink.lineage('orders') }},
        {{ brink.child_key('orders.order_key', 'surcharge') }} as order_surcharge_key,
        {{ brink.ordinal('surcharge') }} as order_surcharge_ordinal,
        surcharge,

        {{ brink.list_length('surcharge.Taxes') }} as tax_count

    from {{ brink.each('orders.document.Surcharges', 'surcharge') }}

)

select * from surcharges
