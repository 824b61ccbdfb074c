with given as (

    select * from {{ source('brink_landing', 'brink_names').render() }}

),

-- The file's row for the store comes first, then its row for all stores, then the API's.
candidates as (

    select company_id, tenant_id, kind, id, name, category, case when origin = 'file' then 1 else 3 end as precedence
    from given
    where tenant_id is not null

    union all
    select stores.company_id, stores.tenant_id, given.kind, given.id, given.name, given.category, 2 as precedence
    from given
    inner join {{ source('brink_landing', 'brink_tenants').render() }} as stores on given.company_id = stores.company_id
    where given.tenant_id is null

),

chosen as (

    select
        company_id,
        tenant_id,
        kind,
        id,
        {% for column in ('name', 'category') %}
        coalesce(
            max(case when precedence = 1 then {{ column }} end),
            max(case when precedence = 2 then {{ column }} end),
            max({{ column }})
        ) as {{ column }}{{ ',' if not loop.last }}
        {% endfor %}

    from candidates
    group by 1, 2, 3, 4

)

select * from chosen
