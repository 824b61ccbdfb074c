{# Keys that stand on more than one row. #}
{% macro unique_key(scope, table, key) %}

select max(_etl_batch_id) as _etl_batch_id, {{ key }} as offender
from {{ table }}
where {{ scope.rows }}
group by {{ key }}
having count(*) > 1

{% endmacro %}
