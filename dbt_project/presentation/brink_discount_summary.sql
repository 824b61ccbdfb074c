with amounts as (

    {{ brink.counted(ref('base_brink__amount_facts').render()) }}

),

reductions as (

    select company_id, tenant_id, business_date, kind, id, count(*) as uses, sum(amount) as amount
    from amounts
    where kind in ('discount', 'promotion')
    group by 1, 2, 3, 4, 5

),

named as (

    select
        reductions.company_id,
        reductions.tenant_id,
        reductions.business_date,
        reductions.kind,
        reductions.id as discount_id,
        known.name as discount_name,
        reductions.uses,
        reductions.amount,
        stores.tenant_name,
        stores.region

    from reductions
    left join {{ ref('base_brink__names').render() }} as known
        on {{ brink.same_store('reductions', 'known') }} and reductions.kind = known.kind and reductions.id = known.id
    {{ brink.left_join_store('reductions') }}

)

select * from named
