{{ config(materialized='brink_gate', alias='brink_published') }}

-- `dbt build` reaches this model only when every test of these, and of their ancestors, has passed.
{% for name in [
    'base_brink__amount_facts',
    'base_brink__line_facts',
    'base_brink__payment_facts',
    'brink_sales2_order_payment_additional_data',
    'brink_sales2_order_payment_details',
] %}
-- depends_on: {{ ref(name) }}
{% endfor %}

select landing_id, load_seq from {{ this }}
