{#
    The five holds. Each selects the orders at stake as (batch_id, order_id, net_sales, other_sales,
    detail), from these tables:

    candidates   the batches about to land
    arriving     their orders
    loaded       the orders that their days have now, under the candidate's batch_id
    afterwards   the current orders of every company as they would be if all candidates landed
#}

{% macro loses_orders() %}
select loaded.batch_id, loaded.order_id, loaded.net_sales, 0 as other_sales, '' as detail
from loaded
left join arriving on loaded.batch_id = arriving.batch_id and loaded.order_id = arriving.order_id
left join afterwards as moved
    on {{ brink.same_order('loaded', 'moved') }} and {{ brink.same_store('loaded', 'moved') }}
    and loaded.modified <= moved.modified
where loaded.is_closed and arriving.order_id is null and moved.order_id is null
{% endmacro %}

{% macro goes_backwards() %}
select
    loaded.batch_id,
    loaded.order_id,
    case when loaded.is_closed then loaded.net_sales end as net_sales,
    case when arriving.is_closed then arriving.net_sales end as other_sales,
    '' as detail
from loaded
inner join arriving on loaded.batch_id = arriving.batch_id and loaded.order_id = arriving.order_id
where (arriving.modified <> '' and arriving.modified < loaded.modified)
    or (loaded.is_closed and not coalesce(arriving.is_closed, false) and arriving.modified <= loaded.modified)
{% endmacro %}

{# The stronger claim wins, and equal claims are both held. `detail` names the rival. #}
{% macro duplicate() %}
select
    ours.batch_id,
    ours.order_id,
    max(case when ours.is_closed then ours.net_sales end) as net_sales,
    0 as other_sales,
    max(
        cast(rival.claim as varchar) || ' ' || rival.batch_id || ' ' || rival.company_id || ' '
        || rival.tenant_id || ' ' || cast(rival.business_date as varchar)
    ) as detail
from arriving as ours
inner join afterwards as rival
    on {{ brink.same_order('ours', 'rival') }} and ours.claim <= rival.claim
where {{ brink.is_duplicate('ours', 'rival') }}
group by 1, 2
{% endmacro %}

{# A refund counts by its size, so that refunds cannot cancel a day down to noise. #}
{% macro does_not_add_up() %}
select batch_id, order_id, net_sales, line_sales as other_sales, '' as detail
from arriving
where is_closed and batch_id in (
    select batch_id
    from (
        select
            batch_id,
            count(*) as orders,
            sum(abs(coalesce(net_sales, 0))) as stated,
            sum(case when net_sales < 0 then -line_sales else line_sales end) as added
        from arriving
        where is_closed
        group by batch_id
    ) as days
    where orders >= 10 and (added * 2 < stated or added > stated * 2)
)
{% endmacro %}

{# An empty day that is sent again is no news. `detail` is the usual number of closed orders. #}
{% macro too_small(schema, seq, first_date) %}
select small.batch_id, arriving.order_id, arriving.net_sales, 0 as other_sales, cast(small.usual as varchar) as detail
from (
    select candidates.batch_id, median(earlier.closed_count) as usual
    from candidates
    inner join {{ schema }}.brink_batches as earlier
        on {{ brink.same_store('candidates', 'earlier') }}
        and candidates.business_date - earlier.business_date in (7, 14, 21, 28)
    where earlier.business_date >= {{ first_date }} - 28
        and candidates.batch_id not in (select loaded.batch_id from loaded)
        and (candidates.current_batch_id is null or candidates.closed_count > 0)
        and earlier.load_seq <= {{ seq }} and coalesce(earlier.superseded_seq, {{ seq + 1 }}) > {{ seq }}
    group by candidates.batch_id, candidates.closed_count
    having count(*) >= 2 and median(earlier.closed_count) >= 20
        and candidates.closed_count * 10 < median(earlier.closed_count)
) as small
left join arriving on small.batch_id = arriving.batch_id and arriving.is_closed
{% endmacro %}

{#
    For each hold and batch: its first five orders, each with the totals of them all. `replaced`
    lists the candidates' current batches. `span` bounds the opened_keys, so that old rows are skipped.
#}
{% macro holds(schema, replaced, span, seq, first_date) %}
with candidates as (

    select * from brink_candidates

),

loaded as (

    select
        candidates.batch_id, orders.company_id, orders.tenant_id, orders.order_id,
        orders.opened_key, orders.modified, orders.is_closed, orders.net_sales
    from {{ schema }}.brink_current_orders as orders
    inner join candidates on orders.batch_id = candidates.current_batch_id
    where orders.batch_id in {{ replaced }}

),

arriving as (

    select
        orders.*,
        candidates.company_id,
        candidates.tenant_id,
        candidates.business_date,
        case when loaded.order_id is not null then 2 when candidates.is_known then 1 else 0 end as claim
    from brink_arriving as orders
    inner join candidates on orders.batch_id = candidates.batch_id
    left join loaded on orders.batch_id = loaded.batch_id and {{ brink.same_order('orders', 'loaded') }}

),

afterwards as (

    select batch_id, company_id, tenant_id, business_date, order_id, opened_key, modified, 2 as claim
    from {{ schema }}.brink_current_orders
    where opened_key {{ span }} and batch_id not in {{ replaced }}
    union all
    select batch_id, company_id, tenant_id, business_date, order_id, opened_key, modified, claim
    from arriving

),

at_stake as (

    {% for reason, query in [
        ('duplicate', brink.duplicate()),
        ('loses_orders', brink.loses_orders()),
        ('goes_backwards', brink.goes_backwards()),
        ('does_not_add_up', brink.does_not_add_up()),
        ('too_small', brink.too_small(schema, seq, first_date)),
    ] %}
    select cast('{{ reason }}' as varchar(32)) as reason, batch_id, order_id, net_sales, other_sales, cast(detail as varchar(512)) as detail
    from ({{ query }}) as {{ reason }}
    {{ 'union all' if not loop.last }}
    {% endfor %}

),

ranked as (

    select
        reason,
        batch_id,
        order_id,
        row_number() over (partition by reason, batch_id order by order_id) as place,
        count(order_id) over (partition by reason, batch_id) as orders,
        sum(coalesce(net_sales, 0)) over (partition by reason, batch_id) as net_sales,
        sum(coalesce(other_sales, 0)) over (partition by reason, batch_id) as other_sales,
        max(detail) over (partition by reason, batch_id) as detail
    from at_stake

)

select batch_id, reason, orders, net_sales, other_sales, detail, order_id
from ranked
where place <= 5
order by place
{% endmacro %}
