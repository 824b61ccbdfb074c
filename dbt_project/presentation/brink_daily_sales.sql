with days as (

    select * from {{ ref('base_brink__published_batches').render() }}

),

orders as (

    {{ brink.counted(ref('base_brink__order_facts').render()) }}

),

moved_away as (

    select earlier_batch_id, count(distinct order_id) as order_count
    from {{ ref('base_brink__published_moves').render() }}
    group by earlier_batch_id

),

daily as (

    select
        days.company_id,
        days.tenant_id,
        days.business_date,
        {% for figure in [
            'transactions', 'gross_sales', 'discounts', 'promotions', 'net_sales', 'tax', 'surcharges',
            'tips', 'gift_cards_sold',
        ] %}
        coalesce(sum(case when orders.is_closed then orders.{{ figure }} end), 0) as {{ figure }},
        {% endfor %}
        coalesce(sum(case when orders.is_closed and orders.is_refund then orders.net_sales end), 0) as refunds,
        count(case when not orders.is_closed then 1 end) as open_orders,
        coalesce(sum(case when not orders.is_closed then orders.net_sales end), 0) as open_net_sales

    from days
    left join orders on days.batch_id = orders._etl_batch_id
    left join moved_away on days.batch_id = moved_away.earlier_batch_id
    group by 1, 2, 3, days.order_count, moved_away.order_count
    -- After a full refresh a day's published rows may be gone. It is then absent, never zero.
    having count(orders.order_key) = days.order_count - coalesce(moved_away.order_count, 0)

)

select * from daily
