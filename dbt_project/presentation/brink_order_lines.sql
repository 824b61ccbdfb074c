with lines as (

    {{ brink.counted(ref('base_brink__line_facts').render()) }}

),

named as (

    select
        lines.company_id,
        lines.tenant_id,
        lines.business_date,
        lines.order_id,
        lines.order_entry_ordinal,
        lines.item_id,
        item.name as item_name,
        item.category,
        lines.day_part_id,
        day_part.name as day_part_name,
        lines.destination_id,
        destination.name as destination_name,
        {{ brink.rounded('lines.quantity', 6) }} as quantity,
        lines.gross_sales,
        lines.net_sales,
        stores.tenant_name,
        stores.region

    from lines
    {{ brink.left_join_name('lines', 'item') }}
    {{ brink.left_join_name('lines', 'day_part') }}
    {{ brink.left_join_name('lines', 'destination') }}
    {{ brink.left_join_store('lines') }}

)

select * from named
