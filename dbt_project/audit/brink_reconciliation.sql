with orders as (

    select * from {{ ref('base_brink__order_facts').render() }} as facts
    where facts._etl_batch_id in (
        select batches.batch_id from {{ source('brink_landing', 'brink_batches').render() }} as batches
        where {{ brink.was_current('batches', brink.built_seq(['model.brink.base_brink__order_facts'])) }}
    )

),

accepted as (

    select * from {{ ref(var('brink_accepted_variances', 'brink_accepted_variances')).render() }}

),

checks as (

    {% for name, header, detail, applies in [
        ('gross_sales', 'gross_sales', 'line_gross + surcharges', 'true'),
        ('net_sales', 'net_sales', 'gross_sales - discounts - promotions', 'true'),
        ('order_taxes', 'tax', 'listed_tax', 'true'),
        ('line_taxes', 'tax', 'line_tax', 'true'),
        ('discount_allocations', 'discounts', 'discount_shares', 'true'),
        ('promotion_allocations', 'promotions', 'promotion_shares', 'true'),
        ('payments', 'total', 'payments - tips', 'is_closed and not has_deposit_or_gift_card'),
    ] %}
    select
        company_id,
        tenant_id,
        business_date,
        order_id,
        order_key,
        _etl_batch_id,
        cast('{{ name }}' as varchar(32)) as check_name,
        coalesce({{ header }}, 0) as header_amount,
        {{ detail }} as detail_amount
    from orders
    where {{ applies }}
        and abs(coalesce({{ header }}, 0) - ({{ detail }})) > {{ var('brink_reconciliation_tolerance', 0.02) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}

),

variances as (

    select
        checks.*,
        checks.header_amount - checks.detail_amount as difference

    from checks
    left join accepted
        on checks.company_id = accepted.company_id
        and checks.tenant_id = accepted.tenant_id
        and checks.business_date = accepted.business_date
        and checks.order_id = accepted.order_id
        and checks.check_name = accepted.check_name
    where accepted.order_id is null

)

select * from variances
