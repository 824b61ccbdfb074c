with days as (

    select * from {{ source('brink_landing', 'brink_days') }}

),

batches as (

    select * from {{ source('brink_landing', 'brink_batches') }}

),

problems as (

    select company_id, tenant_id, business_date, max(message) as message
    from {{ source('brink_landing', 'brink_problems') }}
    where not is_dismissed and business_date is not null
    group by 1, 2, 3

),

seen as (

    select company_id, tenant_id, business_date from days
    union
    select company_id, tenant_id, business_date from problems

),

company_dates as (

    select company_id, min(business_date) as first_date, max(business_date) as last_date
    from seen
    group by 1

),

tenant_dates as (

    select company_id, tenant_id, min(business_date) as first_date
    from seen
    group by 1, 2

),

-- A store is expected from its opening, or its first file, to the company's latest date.
stores as (

    select
        tenants.company_id,
        tenants.tenant_id,
        greatest(
            coalesce(tenants.opened, tenant_dates.first_date, company_dates.first_date),
            company_dates.first_date
        ) as first_date,
        least(coalesce(tenants.closed, company_dates.last_date), company_dates.last_date) as last_date
    from {{ source('brink_landing', 'brink_tenants') }} as tenants
    inner join company_dates on tenants.company_id = company_dates.company_id
    left join tenant_dates
        on tenants.company_id = tenant_dates.company_id and tenants.tenant_id = tenant_dates.tenant_id

),

-- Redshift's generate_series cannot be joined to a table.
digits as (

    {% for digit in range(10) %}
    select {{ digit }} as digit {{ 'union all' if not loop.last }}
    {% endfor %}

),

day_numbers as (

    select ones.digit + 10 * tens.digit + 100 * hundreds.digit + 1000 * thousands.digit as day_number
    from digits as ones
    cross join digits as tens
    cross join digits as hundreds
    cross join digits as thousands

),

calendar as (

    select stores.company_id, stores.tenant_id, stores.last_date - day_numbers.day_number as business_date
    from stores
    inner join day_numbers on day_numbers.day_number <= stores.last_date - stores.first_date
    union
    select company_id, tenant_id, business_date from seen
    where tenant_id is not null

),

coverage as (

    select
        calendar.company_id,
        calendar.tenant_id,
        calendar.business_date,
        case
            when problems.message is not null or days.state in ('failed', 'held') then 'failed'
            when batches.order_count > 0 then 'loaded'
            when batches.order_count = 0 then 'empty'
            else 'missing'
        end as status,
        batches.order_count,
        batches.net_sales,
        batches.batch_id,
        batches.checkpoint,
        coalesce(problems.message, days.message) as message

    from calendar
    left join days
        on calendar.company_id = days.company_id
        and calendar.tenant_id = days.tenant_id
        and calendar.business_date = days.business_date
    left join problems
        on calendar.company_id = problems.company_id
        and calendar.tenant_id = problems.tenant_id
        and calendar.business_date = problems.business_date
    left join batches on days.current_batch_id = batches.batch_id

)

select * from coverage
