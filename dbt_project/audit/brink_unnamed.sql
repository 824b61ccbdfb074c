with orders as ({{ brink.counted(ref('base_brink__order_facts').render()) }}),

lines as ({{ brink.counted(ref('base_brink__line_facts').render()) }}),

payments as ({{ brink.counted(ref('base_brink__payment_facts').render()) }}),

amounts as ({{ brink.counted(ref('base_brink__amount_facts').render()) }}),

used as (

    select company_id, tenant_id, kind, id, min(business_date) as first_date, max(business_date) as last_date
    from amounts
    group by 1, 2, 3, 4

    {% for kind, rows in [
        ('item', 'lines'), ('day_part', 'lines'), ('destination', 'lines'), ('destination', 'orders'),
        ('tender', 'payments'), ('employee', 'orders'), ('employee', 'payments'), ('employee', 'amounts'),
    ] %}
    union all
    select
        company_id,
        tenant_id,
        cast('{{ kind }}' as varchar(16)) as kind,
        {{ kind }}_id as id,
        min(business_date) as first_date,
        max(business_date) as last_date
    from {{ rows }}
    group by company_id, tenant_id, {{ kind }}_id
    {% endfor %}

),

unnamed as (

    select used.company_id, used.tenant_id, used.kind, used.id, min(used.first_date) as first_date, max(used.last_date) as last_date
    from used
    left join {{ ref('base_brink__names').render() }} as known
        on {{ brink.same_store('used', 'known') }} and used.kind = known.kind and used.id = known.id
    -- An employee whose name `personal_data` has dropped is known, and lacks it on purpose.
    where used.id is not null and known.name is null and (known.id is null or used.kind <> 'employee')
    group by 1, 2, 3, 4

)

select * from unnamed
