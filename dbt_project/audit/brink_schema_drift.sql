with members as (

    select * from {{ source('brink_landing', 'brink_unknown_members').render() }}
    where member_path not in (select fields.path from {{ ref('brink_field_catalog').render() }} as fields)

),

batches as (

    select * from {{ source('brink_landing', 'brink_batches').render() }}
    where is_current

),

drift as (

    select
        batches.company_id,
        members.member_path as path,
        min(batches.business_date) as first_date,
        max(batches.business_date) as last_date,
        sum(members.occurrences) as occurrences

    from members
    inner join batches on members.batch_id = batches.batch_id
    group by 1, 2

)

select * from drift
