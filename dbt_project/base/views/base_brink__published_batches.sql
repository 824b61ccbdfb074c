{% set published %}(select max(published.load_seq) from {{ ref('base_brink__published').render() }} as published){% endset %}

select batch_id, company_id, tenant_id, business_date, order_count, net_sales
from {{ source('brink_landing', 'brink_batches').render() }} as batches
where {{ brink.was_current('batches', published) }}
