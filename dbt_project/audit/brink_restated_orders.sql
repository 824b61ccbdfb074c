with replaced as (

    select * from {{ ref('brink_restatements').render() }}

),

landed as (

    select batch_id, order_id, payload, case when is_closed then net_sales end as net_sales
    from {{ source('brink_landing', 'brink_getorders').render() }}
    where batch_id in (
        select replaced.batch_id_before from replaced
        union all
        select replaced.batch_id_after from replaced
    )

),

-- `retain` and `recover` keep no orders of a replaced batch, which then has nothing to compare.
restatements as (

    select * from replaced
    where (orders_before = 0 or batch_id_before in (select landed.batch_id from landed))
        and (orders_after = 0 or batch_id_after in (select landed.batch_id from landed))

),

{% for side in ('before', 'after') %}
orders_{{ side }} as (

    select restatements.batch_id_after, landed.order_id, landed.payload, landed.net_sales
    from restatements
    inner join landed on restatements.batch_id_{{ side }} = landed.batch_id

),
{% endfor %}

changes as (

    select
        coalesce(later.batch_id_after, earlier.batch_id_after) as batch_id_after,
        coalesce(later.order_id, earlier.order_id) as order_id,
        case when earlier.order_id is null then 'added' when later.order_id is null then 'removed' else 'changed' end as change,
        earlier.net_sales as net_sales_before,
        later.net_sales as net_sales_after

    from orders_before as earlier
    full outer join orders_after as later on earlier.batch_id_after = later.batch_id_after and earlier.order_id = later.order_id
    where not coalesce(earlier.payload = later.payload, false)

),

restated as (

    select
        restatements.company_id,
        restatements.tenant_id,
        restatements.business_date,
        restatements.restated_at,
        restatements.batch_id_before,
        restatements.batch_id_after,
        changes.order_id,
        changes.change,
        changes.net_sales_before,
        changes.net_sales_after,
        coalesce(changes.net_sales_after, 0) - coalesce(changes.net_sales_before, 0) as net_sales_change

    from changes
    inner join restatements on changes.batch_id_after = restatements.batch_id_after

)

select * from restated
