with moves as (

    select * from {{ ref('base_brink__published_moves').render() }}

),

counted as (

    {{ brink.counted(ref('base_brink__order_facts').render()) }}

),

moved as (

    select
        counted.company_id,
        counted.tenant_id,
        counted.order_id,
        counted.opened_time,
        counted.business_date,
        counted.net_sales,
        earlier.business_date as earlier_business_date,
        earlier.net_sales as earlier_net_sales

    from moves
    inner join counted on moves.later_batch_id = counted._etl_batch_id and moves.order_id = counted.order_id
    inner join {{ ref('base_brink__order_facts').render() }} as earlier
        on moves.earlier_batch_id = earlier._etl_batch_id and moves.order_id = earlier.order_id

)

select * from moved
