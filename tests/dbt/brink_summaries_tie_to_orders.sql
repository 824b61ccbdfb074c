-- Batches in which the rows behind the tax, discount and employee views differ from their orders' totals.
{% set scope = brink.under_test() %}
{% set totals = {'tax': 'listed_tax', 'discount': 'discounts', 'promotion': 'promotions', 'surcharge': 'surcharges', 'void_reason': 'voids'} %}
{{ scope.cte }},

orders as (

    select * from {{ ref('base_brink__order_facts') }} where {{ scope.rows }} and is_closed

),

amounts as (

    select
        {% for kind, figure in totals.items() %}
        case when kind = '{{ kind }}' then amount end as {{ figure }},
        {% endfor %}
        _etl_batch_id,
        tenant_id
    from {{ ref('base_brink__amount_facts') }}
    where {{ scope.rows }}

)

{{ brink.differing_totals('orders', 'amounts', ['tenant_id'], totals.values() | list) }}
