{# Parents whose children's ordinals are not exactly 0..n-1, where n is the list's `length` in `lengths`. #}
{% macro complete_ordinals(scope, table, ordinal, parent_key, lengths, key, length, children='true') %}

select
    coalesce(expected._etl_batch_id, found._etl_batch_id) as _etl_batch_id,
    coalesce(expected.parent_key, found.parent_key) as offender
from (
    select _etl_batch_id, {{ key }} as parent_key, {{ length }} as list_length
    from {{ lengths }} as lists
    where {{ length }} > 0 and {{ scope.loads }} and {{ scope.rows }}
) as expected
full outer join (
    select
        _etl_batch_id,
        {{ parent_key }} as parent_key,
        count(*) as row_count,
        count(distinct {{ ordinal }}) as ordinal_count,
        min({{ ordinal }}) as first_ordinal,
        max({{ ordinal }}) as last_ordinal
    from {{ table }}
    where {{ children }} and {{ scope.rows }}
    group by 1, 2
) as found on expected._etl_batch_id = found._etl_batch_id and expected.parent_key = found.parent_key
where expected.list_length is null
    or found.row_count is null
    or found.row_count <> expected.list_length
    or found.ordinal_count <> expected.list_length
    or found.first_ordinal <> 0
    or found.last_ordinal <> expected.list_length - 1

{% endmacro %}
