-- Tenders whose figures in a batch are not those of their payments in staging.
{% set scope = brink.under_test() %}
{{ scope.cte }},

staged as (

    select _etl_batch_id, tender_id, payment_business_date, 1 as payments, amount, tip_amount as tips
    from {{ ref('brink_sales2_order_payments') }}
    where {{ scope.rows }} and not coalesce(is_deleted, false)

),

facts as (

    select _etl_batch_id, tender_id, payment_business_date, 1 as payments, amount, tips
    from {{ ref('base_brink__payment_facts') }}
    where {{ scope.rows }}

)

{{ brink.differing_totals('staged', 'facts', ['tender_id', 'payment_business_date'], ['payments', 'amount', 'tips']) }}
