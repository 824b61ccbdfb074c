with amounts as (

    {{ brink.counted(ref('base_brink__amount_facts').render()) }}

),

taxes as (

    select company_id, tenant_id, business_date, id as tax_id, sum(amount) as amount
    from amounts
    where kind = 'tax'
    group by 1, 2, 3, 4

),

named as (

    select
        taxes.company_id,
        taxes.tenant_id,
        taxes.business_date,
        taxes.tax_id,
        tax.name as tax_name,
        taxes.amount,
        stores.tenant_name,
        stores.region

    from taxes
    {{ brink.left_join_name('taxes', 'tax') }}
    {{ brink.left_join_store('taxes') }}

)

select * from named
