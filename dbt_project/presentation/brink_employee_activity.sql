with orders as (

    {{ brink.counted(ref('base_brink__order_facts').render()) }}

),

amounts as (

    {{ brink.counted(ref('base_brink__amount_facts').render()) }}

),

payments as (

    {{ brink.counted(ref('base_brink__payment_facts').render()) }}

),

figures as (

    {% for figure, rows, amount, condition in [
        ('net_sales', 'orders', 'net_sales', 'is_closed'),
        ('voids', 'amounts', 'amount', "kind = 'void_reason'"),
        ('discounts', 'amounts', 'amount', "kind = 'discount'"),
        ('refunds', 'orders', 'net_sales', 'is_closed and is_refund'),
        ('tips', 'payments', 'tips', 'is_closed and tips <> 0'),
    ] %}
    select company_id, tenant_id, business_date, employee_id, '{{ figure }}' as figure, {{ amount }} as amount
    from {{ rows }}
    where {{ condition }}
    {{ 'union all' if not loop.last }}
    {% endfor %}

),

activity as (

    select
        company_id,
        tenant_id,
        business_date,
        employee_id,
        {% for figure in ('net_sales', 'voids', 'discounts', 'refunds', 'tips') %}
        coalesce(sum(case when figure = '{{ figure }}' then amount end), 0) as {{ figure }}{{ ',' if not loop.last }}
        {% endfor %}

    from figures
    group by 1, 2, 3, 4

),

named as (

    select
        activity.company_id,
        activity.tenant_id,
        activity.business_date,
        activity.employee_id,
        employee.name as employee_name,
        activity.net_sales,
        activity.voids,
        activity.discounts,
        activity.refunds,
        activity.tips,
        stores.tenant_name,
        stores.region

    from activity
    {{ brink.left_join_name('activity', 'employee') }}
    {{ brink.left_join_store('activity') }}

)

select * from named
