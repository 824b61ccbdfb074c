-- An order filed under a date that is not its own would count twice if another day had it too.
with misdated as (

    select company_id, tenant_id, order_id, business_date
    from {{ ref('brink_sales2_orders') }}
    where order_business_date <> business_date

)

select misdated.company_id, misdated.tenant_id, misdated.order_id, misdated.business_date
from misdated
inner join {{ ref('brink_sales2_orders') }} as orders
    on misdated.company_id = orders.company_id
    and misdated.tenant_id = orders.tenant_id
    and misdated.order_id = orders.order_id
    and misdated.business_date <> orders.business_date
