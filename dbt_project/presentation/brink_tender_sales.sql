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
where {{ brink.is_published() }}
