select
    company_id,
    tenant_id,
    business_date,
    item_id,
    description,
    quantity,
    gross_sales,
    net_sales,
    modifier_net_sales

from {{ ref('base_brink__item_facts') }}
where _etl_batch_id in (select published.batch_id from {{ ref('base_brink__published_batches') }} as published)
