{# Rows whose parent is not in the same batch. A row with no `parent_key` has nothing to find. #}
{% test has_parent(model, parent_key, parent, key=none) %}

with children as (

    select _etl_batch_id, {{ parent_key }} as parent_key from {{ model }}
    where {{ parent_key }} is not null and {{ brink.is_under_test() }}

),

parents as (

    select _etl_batch_id, {{ key or parent_key }} as parent_key from {{ parent }}
    where {{ brink.is_under_test() }}

)

select children._etl_batch_id, children.parent_key
from children
left join parents
    on children._etl_batch_id = parents._etl_batch_id and children.parent_key = parents.parent_key
where parents.parent_key is null

{% endtest %}
