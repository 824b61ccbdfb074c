with days as (

    select * from {{ ref('base_brink__published_batches').render() }}

),

orders as (

    {{ brink.counted(ref('base_brink__order_facts').render()) }}

),

moved_away as (

    select moves.earlier_batch_id, count(*) as order_count, sum(case when facts.is_closed then facts.net_sales end) as net_sales
    from (select distinct earlier_batch_id, order_id from {{ ref('base_brink__published_moves').render() }}) as moves
    left join {{ ref('base_brink__order_facts').render() }} as facts
        on moves.earlier_batch_id = facts._etl_batch_id and moves.order_id = facts.order_id
    group by moves.earlier_batch_id

),

-- From the ledger, which a test ties to the orders, so that a query for one date reads no others.
day_totals as (

    select days.company_id, days.tenant_id, days.business_date, days.net_sales - coalesce(moved_away.net_sales, 0) as net_sales
    from days
    left join moved_away on days.batch_id = moved_away.earlier_batch_id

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
        coalesce(sum(case when not orders.is_closed then orders.net_sales end), 0) as open_net_sales,
        coalesce(sum(case when orders.is_closed then orders.guest_count end), 0) as guests,
        coalesce(sum(case when orders.is_closed then orders.voids end), 0) as voids

    from days
    left join orders on days.batch_id = orders._etl_batch_id
    left join moved_away on days.batch_id = moved_away.earlier_batch_id
    group by 1, 2, 3, days.order_count, moved_away.order_count
    -- After a full refresh a day's published rows may be gone. It is then absent, never zero.
    having count(orders.order_key) = days.order_count - coalesce(moved_away.order_count, 0)

),

compared as (

    select
        daily.*,
        {{ brink.rounded('cast(daily.net_sales as decimal(18, 6)) / nullif(cast(daily.transactions as integer), 0)', 6) }} as average_check,
        last_week.net_sales as net_sales_last_week,
        last_year.net_sales as net_sales_last_year,
        stores.tenant_name,
        stores.region

    from daily
    left join day_totals as last_week
        on {{ brink.same_store('daily', 'last_week') }} and daily.business_date - 7 = last_week.business_date
    left join day_totals as last_year
        on {{ brink.same_store('daily', 'last_year') }} and daily.business_date - 364 = last_year.business_date
    {{ brink.left_join_store('daily') }}

)

select * from compared
