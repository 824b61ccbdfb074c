{{ config(post_hook="{{ brink.drop_format_1_table('base_brink__tender_facts') }}") }}

with payments as (

    {{ brink.counted(ref('base_brink__payment_facts').render()) }}

),

tenders as (

    select
        company_id,
        tenant_id,
        business_date,
        payment_business_date,
        tender_id,
        count(*) as payments,
        sum(amount) as amount,
        sum(tips) as tips,
        sum(case when is_closed then 0 else amount end) as open_order_amount

    from payments
    group by 1, 2, 3, 4, 5

),

named as (

    select
        tenders.*,
        tender.name as tender_name,
        stores.tenant_name,
        stores.region

    from tenders
    {{ brink.left_join_name('tenders', 'tender') }}
    {{ brink.left_join_store('tenders') }}

)

select * from named
