{# Rows whose parent is not in the same batch. A row with no `parent_key` has nothing to find. #}
{% macro has_parent(scope, table, parent_key, parent, key) %}

select children._etl_batch_id, children.parent_key as offender
from (
    select _etl_batch_id, {{ parent_key }} as parent_key from {{ table }}
    where {{ parent_key }} is not null and {{ scope.rows }}
) as children
left join (
    select _etl_batch_id, {{ key }} as parent_key from {{ parent }} where {{ scope.rows }}
) as parents on children._etl_batch_id = parents._etl_batch_id and children.parent_key = parents.parent_key
where parents.parent_key is null

{% endmacro %}
