select
    company_id,
    tenant_id,
    business_date,
    payment_business_date,
    tender_id,
    payments,
    amount,
    tips,
    open_order_amount

from {{ ref('base_brink__tender_facts') }}
where _etl_batch_id in (select published.batch_id from {{ ref('base_brink__published_batches') }} as published)
