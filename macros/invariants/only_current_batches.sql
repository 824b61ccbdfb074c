{# Batches in the table that are not their tenant-day's current one. #}
{% test only_current_batches(model) %}

with held as (

    select distinct company_id, tenant_id, business_date, _etl_batch_id
    from {{ model }}
    {% if brink.is_nightly() %}
    where business_date >= (
        select case when {{ brink.tested_seq() }} < 0 then cast('0001-01-01' as date) else min(business_date) end
        from {{ brink.landing_table('brink_batches') }}
        where coalesce(superseded_seq, load_seq) > {{ brink.tested_seq() }}
    )
    {% endif %}

),

current_batches as (

    select * from {{ brink.landing_table('brink_batches') }} as batches
    where {{ brink.was_current('batches', brink.built_seq()) }}

)

select held.*
from held
left join current_batches
    on held._etl_batch_id = current_batches.batch_id
    and held.company_id = current_batches.company_id
    and held.tenant_id = current_batches.tenant_id
    and held.business_date = current_batches.business_date
where current_batches.batch_id is null

{% endtest %}
