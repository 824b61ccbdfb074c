with orders as (

    {{ brink.counted(ref('base_brink__order_facts').render()) }}

),

presented as (

    select
        orders.company_id,
        orders.tenant_id,
        orders.business_date,
        orders.order_id,
        orders.order_key,
        orders.order_number,
        orders.destination_id,
        orders.terminal_id,
        orders.opened_time,
        {{ brink.local_time('orders.opened_time', 'stores.time_zone') }} as opened_local_time,
        orders.closed_time,
        orders.is_closed,
        orders.is_refund,
        orders.transactions,
        orders.guest_count,
        orders.gross_sales,
        orders.discounts,
        orders.promotions,
        orders.net_sales,
        orders.tax,
        orders.surcharges,
        orders.tips,
        orders.gift_cards_sold,
        orders.total,
        orders.payments,
        destination.name as destination_name,
        stores.tenant_name,
        stores.region

    from orders
    {{ brink.left_join_name('orders', 'destination') }}
    {{ brink.left_join_store('orders') }}

)

select * from presented
