with orders as (

    select * from {{ ref('brink_orders').render() }}
    where is_closed

),

hourly as (

    select
        company_id,
        tenant_id,
        business_date,
        cast(opened_local_time as date) as local_date,
        cast(extract(hour from opened_local_time) as integer) as local_hour,
        coalesce(sum(transactions), 0) as transactions,
        coalesce(sum(gross_sales), 0) as gross_sales,
        coalesce(sum(net_sales), 0) as net_sales

    from orders
    group by 1, 2, 3, 4, 5

),

named as (

    select
        hourly.*,
        stores.tenant_name,
        stores.region

    from hourly
    {{ brink.left_join_store('hourly') }}

)

select * from named
