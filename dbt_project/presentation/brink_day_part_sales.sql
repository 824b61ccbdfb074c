with lines as (

    {{ brink.counted(ref('base_brink__line_facts').render()) }}

),

parts as (

    select
        company_id,
        tenant_id,
        business_date,
        day_part_id,
        {{ brink.rounded('sum(quantity)', 4) }} as quantity,
        sum(gross_sales) as gross_sales,
        sum(net_sales) as net_sales

    from lines
    group by 1, 2, 3, 4

),

named as (

    select
        parts.company_id,
        parts.tenant_id,
        parts.business_date,
        parts.day_part_id,
        day_part.name as day_part_name,
        parts.quantity,
        parts.gross_sales,
        parts.net_sales,
        stores.tenant_name,
        stores.region

    from parts
    {{ brink.left_join_name('parts', 'day_part') }}
    {{ brink.left_join_store('parts') }}

)

select * from named
