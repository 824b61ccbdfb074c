{# Batches in the table that are not their tenant-day's current one. #}
{% macro only_current_batches(scope, table) %}

select kept._etl_batch_id, kept._etl_batch_id as offender
from (
    select distinct company_id, tenant_id, business_date, _etl_batch_id from {{ table }} where {{ scope.dates }}
) as kept
left join (
    select * from {{ brink.landing_table('brink_batches') }} as batches
    where {{ brink.was_current('batches', brink.built_seq([model.attached_node] if execute else [])) }}
) as current_batches on kept._etl_batch_id = current_batches.batch_id and {{ brink.same_day('kept', 'current_batches') }}
where current_batches.batch_id is null

{% endmacro %}
