{#
    What the holds need to know of each order, read from its payload. `orders` is a table with
    batch_id, order_id, is_closed, net_sales and payload.

    Times stay text, which sorts as they do and cannot fail a cast. They are cut to the millisecond,
    because some serializers keep no more.

    `opened_key` with `order_id` is an order's identity. If a file has no OpenedTime, ModifiedTime
    stands in, and then the day's totals, so that a copy of that file is still recognized.
#}
{% macro order_summaries(orders, warehouse) %}
select
    batch_id,
    order_id,
    is_closed,
    net_sales,
    cast(coalesce(
        {{ brink.to_the_millisecond('opened') }},
        'modified ' || {{ brink.to_the_millisecond('modified') }},
        'day ' || cast(count(*) over (partition by batch_id) as varchar)
        || ' ' || cast(sum(coalesce(net_sales, 0)) over (partition by batch_id) as varchar)
    ) as varchar(64)) as opened_key,
    cast(coalesce({{ brink.to_the_millisecond('modified') }}, '') as varchar(32)) as modified,
    coalesce(line_sales, 0) as line_sales,
    case
        when is_closed is null and {{ brink.to_the_millisecond('closed') }} is not null then 'IsClosed'
        when is_closed and net_sales is null and (line_sales <> 0 or largest_amount > 0) then 'NetSales'
    end as absent_member
from ({{ brink.redshift_order_values(orders) if warehouse == 'redshift' else brink.duckdb_order_values(orders) }}) as found
{% endmacro %}

{% macro to_the_millisecond(time) -%}
    case when left({{ time }}, 4) <> '0001'
        then left(rtrim({{ time }}, 'Z') || case when {{ time }} like '%.%' then '00' else '.000' end, 23)
    end
{%- endmacro %}

{#
    `line_sales` is the net of the live lines with their modifiers, plus surcharges.
    `largest_amount` is the largest price of a live line, or amount of a payment.
#}
{% macro duckdb_order_values(orders) %}
{% set money = '"decimal(18,6)"' %}
{% set sales = '"ItemNetSales": ' ~ money %}
with parsed as (

    select batch_id, order_id, is_closed, net_sales, json_transform(payload, '{
        {% for time in ('OpenedTime', 'ModifiedTime', 'ClosedTime') %}"{{ time }}": {"DateTime": "varchar"}, {% endfor %}
        "Surcharges": [{"Amount": {{ money }}}],
        "Payments": [{"Amount": {{ money }}, "IsDeleted": "boolean"}],
        "Entries": [{
            "$type": "varchar", "IsVoided": "boolean", "IsDeleted": "boolean", "IsCleared": "boolean",
            "Price": {{ money }}, {{ (sales ~ ', "Modifiers": [{') * 8 }}{{ sales }}{{ '}]' * 8 }}
        }]
    }') as document
    from {{ orders }}

),

live as (

    select
        *,
        [line for line in document."Entries" if (line."IsVoided" or line."IsDeleted" or line."IsCleared") is not true] as lines
    from parsed

),

depth_0 as (

    select
        batch_id,
        order_id,
        is_closed,
        cast(net_sales as decimal(18, 6)) as net_sales,
        document."OpenedTime"."DateTime" as opened,
        document."ModifiedTime"."DateTime" as modified,
        document."ClosedTime"."DateTime" as closed,
        greatest(
            list_max([abs(line."Price") for line in lines]),
            list_max([abs(payment."Amount") for payment in document."Payments" if payment."IsDeleted" is not true])
        ) as largest_amount,
        coalesce(list_sum([surcharge."Amount" for surcharge in document."Surcharges"]), 0) as line_sales,
        [line for line in lines if line."$type" is distinct from 'OrderGiftCard'] as lines
    from live

)
{% for depth in range(9) %}
, depth_{{ depth + 1 }} as (

    select * replace (
        line_sales + coalesce(list_sum([line."ItemNetSales" for line in lines]), 0) as line_sales,
        {{ 'null' if loop.last else 'flatten([line."Modifiers" for line in lines])' }} as lines
    )
    from depth_{{ depth }}

)
{% endfor %}
select * from depth_9
{% endmacro %}

{% macro redshift_order_values(orders) %}
{% set is_live %}
    not ({% for flag in ('IsVoided', 'IsDeleted', 'IsCleared') %}{{ ' or ' if not loop.first }}{{ brink.super_is_true('line_0."' ~ flag ~ '"') }}{% endfor %})
{% endset %}
select
    orders.batch_id,
    orders.order_id,
    orders.is_closed,
    orders.net_sales,
    cast(orders.payload."OpenedTime"."DateTime" as varchar(64)) as opened,
    cast(orders.payload."ModifiedTime"."DateTime" as varchar(64)) as modified,
    cast(orders.payload."ClosedTime"."DateTime" as varchar(64)) as closed,
    totals.line_sales,
    totals.largest_amount
from {{ orders }} as orders
left join (
    select batch_id, order_id, sum(sales) as line_sales, max(abs(amount)) as largest_amount
    from (
        {% for depth in range(9) %}
        select
            orders.batch_id,
            orders.order_id,
            case when coalesce(cast(line_0."$type" as varchar(64)), '') <> 'OrderGiftCard'
                then cast(line_{{ depth }}."ItemNetSales" as decimal(18, 6))
            end as sales,
            cast(line_0."Price" as decimal(18, 6)) as amount
        from {{ orders }} as orders, orders.payload."Entries" as line_0 at place_0
        {%- for level in range(depth) %}, line_{{ level }}."Modifiers" as line_{{ level + 1 }} at place_{{ level + 1 }}{% endfor %}
        where {{ is_live }}
        union all
        {% endfor %}
        select orders.batch_id, orders.order_id, cast(surcharge."Amount" as decimal(18, 6)) as sales, 0 as amount
        from {{ orders }} as orders, orders.payload."Surcharges" as surcharge at place
        union all
        select orders.batch_id, orders.order_id, 0 as sales, cast(payment."Amount" as decimal(18, 6)) as amount
        from {{ orders }} as orders, orders.payload."Payments" as payment at place
        where not {{ brink.super_is_true('payment."IsDeleted"') }}
    ) as amounts
    group by 1, 2
) as totals on orders.batch_id = totals.batch_id and orders.order_id = totals.order_id
{% endmacro %}

{% macro super_is_true(value) -%}
    coalesce(cast({{ value }} as boolean), cast({{ value }} as varchar(8)) = 'true', false)
{%- endmacro %}
