with orders as (

    select * from {{ ref('brink_sales2_orders') }}
    where {{ brink.is_pending_batch() }}

),

entries as (

    select
        order_key,
        order_entry_key,
        entry_type,
        price,
        item_gross_sales,
        is_voided,
        {{ brink.is_live_line() }} as is_live
    from {{ ref('brink_sales2_order_entries') }}
    where {{ brink.is_pending_batch() }}

),

-- Every amount that belongs to an order, under the name of the figure that it adds to.
amounts as (

    select order_key, 'gift_cards' as figure, price as amount
    from entries
    where is_live and entry_type = 'OrderGiftCard'

    union all
    select order_key, 'line_gross' as figure, coalesce(item_gross_sales, 0) as amount
    from entries
    where is_live and entry_type <> 'OrderGiftCard'

    union all
    select order_key, 'removed_lines' as figure, 1 as amount
    from entries
    where not is_live

    union all
    select order_key, 'voids' as figure, price as amount
    from entries
    where is_voided

    {% for figure, table, column in [
        ('line_gross', 'order_entry_modifiers', 'item_gross_sales'),
        ('line_tax', 'order_entry_taxes', 'amount'),
        ('line_tax', 'order_entry_modifier_taxes', 'amount'),
        ('discount_shares', 'order_entry_discounts', 'amount'),
        ('promotion_shares', 'order_entry_promotions', 'amount'),
        ('promotion_shares', 'order_entry_modifier_promotions', 'amount'),
    ] %}
    union all
    select order_key, '{{ figure }}' as figure, {{ column }} as amount
    from {{ ref('brink_sales2_' ~ table) }}
    where {{ brink.is_pending_batch() }}
        and order_entry_key not in (select entries.order_entry_key from entries where not entries.is_live)
    {% endfor %}

    {% for figure, table, column, condition in [
        ('discounts', 'order_discounts', 'amount', 'true'),
        ('promotions', 'order_promotions', 'amount', 'true'),
        ('surcharges', 'order_surcharges', 'amount', 'true'),
        ('line_tax', 'order_surcharge_taxes', 'amount', 'true'),
        ('listed_tax', 'order_taxes', 'amount', 'true'),
        ('deposits', 'order_deposits', 'amount', 'not coalesce(is_deleted, false)'),
        ('payments', 'order_payments', 'amount', 'not coalesce(is_deleted, false)'),
        ('tips', 'order_payments', 'tip_amount', 'not coalesce(is_deleted, false)'),
    ] %}
    union all
    select order_key, '{{ figure }}' as figure, {{ column }} as amount
    from {{ ref('brink_sales2_' ~ table) }}
    where {{ brink.is_pending_batch() }} and {{ condition }}
    {% endfor %}

),

-- A figure is null when the order has no row for it.
totals as (

    select
        {% for figure in [
            'gift_cards', 'line_gross', 'removed_lines', 'line_tax', 'listed_tax', 'discount_shares',
            'promotion_shares', 'discounts', 'promotions', 'surcharges', 'deposits', 'payments', 'tips', 'voids',
        ] %}
        sum(case when figure = '{{ figure }}' then amount end) as {{ figure }},
        {% endfor %}
        order_key
    from amounts
    group by order_key

),

facts as (

    select
        orders.company_id,
        orders.tenant_id,
        orders.business_date,
        orders.order_id,
        orders.order_key,
        orders._etl_batch_id,
        orders.number as order_number,
        orders.destination_id,
        orders.terminal_id,
        orders.employee_id,
        orders.opened_time,
        orders.closed_time,
        coalesce(orders.is_closed, false) as is_closed,
        coalesce(orders.is_refund, false) as is_refund,
        orders.count as transactions,
        orders.guest_count,
        orders.gross_sales,
        orders.net_sales,
        orders.tax,
        orders.total,

        -- A wholly voided order keeps its discount rows, though they no longer reduce anything.
        {% set is_emptied = 'totals.removed_lines > 0 and totals.line_gross is null and orders.net_sales = 0' %}
        coalesce({{ is_emptied }}, false) as is_emptied,
        {% for reduction in ('discounts', 'promotions') %}
        case when {{ is_emptied }} then 0 else coalesce(totals.{{ reduction }}, 0) end as {{ reduction }},
        {% endfor %}
        coalesce(totals.surcharges, 0) as surcharges,
        coalesce(totals.tips, 0) as tips,
        coalesce(totals.voids, 0) as voids,
        coalesce(totals.gift_cards, 0) as gift_cards_sold,
        coalesce(totals.payments, 0) as payments,

        coalesce(totals.line_gross, 0) as line_gross,
        coalesce(totals.line_tax, 0) as line_tax,
        coalesce(totals.listed_tax, 0) as listed_tax,
        coalesce(totals.discount_shares, 0) as discount_shares,
        coalesce(totals.promotion_shares, 0) as promotion_shares,
        (totals.deposits is not null or totals.gift_cards is not null) as has_deposit_or_gift_card

    from orders
    left join totals on orders.order_key = totals.order_key

)

select * from facts
