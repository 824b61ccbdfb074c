{# 'failed' or 'held' for a row of brink_days that is, and otherwise null. #}
{% macro day_trouble(days) -%}
    case
        when {{ days }}.refusal is not null then 'failed'
        when {{ days }}.state in ('failed', 'held') then {{ days }}.state
    end
{%- endmacro %}

{#
    A with clause whose last part, `standings`, says where each tenant-day stands. Both `status`
    and audit.coverage select from it.

    A store is expected from its opening, or its first file, to the company's latest date, unless
    `first_date` and `last_date` ask for other dates. The calendar goes back 10,000 days.
#}
{% macro day_standings(schema, tenants, first_date=none, last_date=none) %}
with days as (

    select * from {{ schema }}.brink_days
    where state <> 'new' or refusal is not null

),

tenant_dates as (

    select company_id, tenant_id, min(business_date) as first_date, max(business_date) as last_date
    from days
    where state not in ('new', 'withdrawn') and business_date <= current_date + 3
    group by 1, 2

),

company_dates as (

    select company_id, min(first_date) as first_date, max(last_date) as last_date
    from tenant_dates
    group by 1

),

stores as (

    select
        tenants.*,
        {% if first_date %}
        greatest(tenants.opened, {{ first_date }}) as first_date,
        {% else %}
        greatest(
            coalesce(tenants.opened, tenant_dates.first_date),
            coalesce(company_dates.first_date, {{ last_date or 'null' }})
        ) as first_date,
        {% endif %}
        least(
            tenants.closed,
            {{ last_date or 'greatest(company_dates.last_date, ' ~ (first_date or 'company_dates.first_date') ~ ')' }},
            current_date + 3
        ) as last_date
    from {{ tenants }} as tenants
    left join company_dates on tenants.company_id = company_dates.company_id
    left join tenant_dates
        on tenants.company_id = tenant_dates.company_id and tenants.tenant_id = tenant_dates.tenant_id
    where {{ 'true' if first_date or last_date else 'company_dates.company_id is not null' }}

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

-- Days whose files could not be copied, for a cause that may pass.
errors as (

    select company_id, tenant_id, business_date, max(message) as message
    from {{ schema }}.brink_problems
    where tenant_id is not null and business_date is not null
    group by 1, 2, 3

),

calendar as (

    select stores.company_id, stores.tenant_id, stores.last_date - day_numbers.day_number as business_date
    from stores
    inner join day_numbers on day_numbers.day_number <= stores.last_date - stores.first_date
    where coalesce(stores.closed_dates, '') not like '%' || cast(stores.last_date - day_numbers.day_number as varchar) || '%'
    union
    select company_id, tenant_id, business_date from days
    union
    select company_id, tenant_id, business_date from errors

),

standings as (

    select
        calendar.company_id,
        calendar.tenant_id,
        calendar.business_date,
        coalesce({{ brink.day_trouble('days') }}, case
            when errors.message is not null or days.state = 'pending' then 'waiting'
            when days.state is null then 'missing'
            when days.state = 'withdrawn' then 'withdrawn'
            when batches.status = 'failed' or batches.load_seq is null then 'waiting'
            when batches.load_seq > ledger.tested_seq then 'waiting'
            when batches.order_count > 0 then 'loaded'
            else 'empty'
        end) as status,
        batches.order_count,
        batches.net_sales,
        batches.batch_id,
        batches.checkpoint,
        coalesce(
            days.refusal, days.message, errors.message, case when batches.status = 'failed' then 'The export failed.' end
        ) as message

    from calendar
    cross join {{ schema }}.brink_state as ledger
    {% for joined in ('days', 'errors') %}
    left join {{ joined }} on {{ brink.same_day('calendar', joined) }}
    {% endfor %}
    left join {{ schema }}.brink_batches as batches on days.current_batch_id = batches.batch_id

)
{% endmacro %}
