{{ config(materialized='view', bind=false, post_hook='{{ brink.publish_if_tested() }}') }}

-- `dbt build` reaches this model only when every test of these has passed.
{% for name in [
    'base_brink__line_facts',
    'base_brink__order_facts',
    'base_brink__payment_facts',
    'brink_sales2_order_payment_additional_data',
    'brink_sales2_order_payment_details',
    'brink_sales2_order_entry_voids',
] %}
-- depends_on: {{ ref(name) }}
{% endfor %}

select batch_id, company_id, tenant_id, business_date, order_count
from {{ source('brink_landing', 'brink_batches').render() }} as batches
where {{ brink.was_current('batches', brink.published_seq()) }}
