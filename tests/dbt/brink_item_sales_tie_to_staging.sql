-- Items and day parts whose figures in a batch are not those of their live lines and modifiers in staging.
{% set scope = brink.under_test() %}
{{ scope.cte }},

sold as (

    select entries.*, case when orders.is_refund then -1 else 1 end as direction
    from (select * from {{ ref('brink_sales2_order_entries') }} where {{ scope.rows }}) as entries
    inner join (select * from {{ ref('brink_sales2_orders') }} where {{ scope.rows }}) as orders
        on entries.order_key = orders.order_key
    where orders.is_closed and entries.entry_type <> 'OrderGiftCard' and {{ brink.is_live_line() }}

),

staged as (

    select
        _etl_batch_id,
        item_id,
        day_part_id,
        cast(direction as double precision) / case when denominator > 1 then denominator else 1 end as quantity,
        item_gross_sales as gross_sales,
        item_net_sales as net_sales
    from sold

    union all
    select sold._etl_batch_id, sold.item_id, sold.day_part_id, 0 as quantity, modifiers.item_gross_sales, modifiers.item_net_sales
    from (select * from {{ ref('brink_sales2_order_entry_modifiers') }} where {{ scope.rows }}) as modifiers
    inner join sold on modifiers.order_entry_key = sold.order_entry_key

),

facts as (

    select * from {{ ref('base_brink__line_facts') }} where {{ scope.rows }}

)

{{ brink.differing_totals('staged', 'facts', ['item_id', 'day_part_id'], ['quantity', 'gross_sales', 'net_sales']) }}
