with orders as (

    select * from {{ ref('base_brink__order_facts') }}
    where {{ brink.is_pending_batch() }} and is_closed

),

amounts as (

    -- A voided line may have no void record, and then has no reason and no employee.
    select
        entries.order_key,
        cast('void_reason' as varchar(16)) as kind,
        voids.void_reason_id as id,
        voids.employee_id,
        entries.price as amount
    from (select * from {{ ref('brink_sales2_order_entries') }} where {{ brink.is_pending_batch() }} and is_voided) as entries
    left join (select * from {{ ref('brink_sales2_order_entry_voids') }} where {{ brink.is_pending_batch() }}) as voids
        on entries.order_entry_key = voids.order_entry_key

    {% for kind, table, employee_id in [
        ('discount', 'order_discounts', 'employee_id'),
        ('promotion', 'order_promotions', 'employee_id'),
        ('surcharge', 'order_surcharges', 'employee_id'),
        ('tax', 'order_taxes', 'cast(null as integer)'),
    ] %}
    union all
    select order_key, '{{ kind }}' as kind, {{ kind }}_id as id, {{ employee_id }} as employee_id, amount
    from {{ ref('brink_sales2_' ~ table) }}
    where {{ brink.is_pending_batch() }}
    {% endfor %}

),

facts as (

    select
        orders.company_id,
        orders.tenant_id,
        orders.business_date,
        orders._etl_batch_id,
        orders.order_id,
        amounts.kind,
        amounts.id,
        amounts.employee_id,
        coalesce(amounts.amount, 0) as amount

    from amounts
    inner join orders on amounts.order_key = orders.order_key
    where not (orders.is_emptied and amounts.kind in ('discount', 'promotion'))

)

select * from facts
