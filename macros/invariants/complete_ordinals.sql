{#
    Parents whose children's ordinals are not exactly 0..n-1, where n is the length of the list in
    the payload. `lengths` is the base model that stored it; for orders it is the ledger's count.
#}
{% test complete_ordinals(model, ordinal, parent_key, length, lengths=none, key=none, rows='true') %}

with expected as (

    select _etl_batch_id, {{ key or parent_key }} as parent_key, {{ length }} as list_length
    from {{ lengths or '(' ~ brink.batches_under_test() ~ ')' }} as lists
    where {{ length }} > 0 and {{ brink.is_under_test() }}

),

found as (

    select
        _etl_batch_id,
        {{ parent_key }} as parent_key,
        count(*) as row_count,
        count(distinct {{ ordinal }}) as ordinal_count,
        min({{ ordinal }}) as first_ordinal,
        max({{ ordinal }}) as last_ordinal
    from {{ model }}
    where {{ rows }} and {{ brink.is_under_test() }}
    group by 1, 2

)

select
    coalesce(expected._etl_batch_id, found._etl_batch_id) as _etl_batch_id,
    coalesce(expected.parent_key, found.parent_key) as parent_key,
    expected.list_length,
    found.row_count
from expected
full outer join found
    on expected._etl_batch_id = found._etl_batch_id and expected.parent_key = found.parent_key
where expected.list_length is null
    or found.row_count is null
    or found.row_count <> expected.list_length
    or found.ordinal_count <> expected.list_length
    or found.first_ordinal <> 0
    or found.last_ordinal <> expected.list_length - 1

{% endtest %}
