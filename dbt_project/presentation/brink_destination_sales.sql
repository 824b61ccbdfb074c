with orders as (

    {{ brink.counted(ref('base_brink__order_facts').render()) }}

),

sales as (

    select
        company_id,
        tenant_id,
        business_date,
        destination_id,
        coalesce(sum(transactions), 0) as transactions,
        coalesce(sum(net_sales), 0) as net_sales

    from orders
    where is_closed
    group by 1, 2, 3, 4

),

named as (

    select
        sales.company_id,
        sales.tenant_id,
        sales.business_date,
        sales.destination_id,
        destination.name as destination_name,
        sales.transactions,
        sales.net_sales,
        stores.tenant_name,
        stores.region

    from sales
    {{ brink.left_join_name('sales', 'destination') }}
    {{ brink.left_join_store('sales') }}

)

select * from named
