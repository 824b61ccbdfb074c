with orders as (

    select * from {{ ref('brink_sales2_orders') }}
    where {{ brink.is_pending_batch() }} and is_closed

),

entries as (

    select * from {{ ref('brink_sales2_order_entries') }}
    where {{ brink.is_pending_batch() }} and {{ brink.is_live_line() }} and entry_type <> 'OrderGiftCard'

),

modifiers as (

    select
        order_entry_key,
        sum(item_gross_sales) as gross_sales,
        sum(item_net_sales) as net_sales
    from {{ ref('brink_sales2_order_entry_modifiers') }}
    where {{ brink.is_pending_batch() }}
    group by order_entry_key

),

facts as (

    select
        entries.company_id,
        entries.tenant_id,
        entries.business_date,
        entries._etl_batch_id,
        entries.order_id,
        entries.order_entry_ordinal,
        entries.item_id,
        entries.description,
        entries.day_part_id,
        coalesce(entries.destination_id, orders.destination_id) as destination_id,
        cast(case when orders.is_refund then -1 else 1 end as double precision)
        / greatest(coalesce(entries.denominator, 1), 1) as quantity,
        cast(coalesce(entries.item_gross_sales, 0) + coalesce(modifiers.gross_sales, 0) as decimal(18, 6)) as gross_sales,
        cast(coalesce(entries.item_net_sales, 0) + coalesce(modifiers.net_sales, 0) as decimal(18, 6)) as net_sales,
        cast(coalesce(modifiers.net_sales, 0) as decimal(18, 6)) as modifier_net_sales

    from entries
    inner join orders on entries.order_key = orders.order_key
    left join modifiers on entries.order_entry_key = modifiers.order_entry_key

)

select * from facts
