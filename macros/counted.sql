{#
    The rows of a facts table that presentation counts: those of published batches, less the earlier
    versions of orders that have moved to another date. Every presentation view reads through this.
#}
{% macro counted(facts) -%}
    select facts.*
    from {{ facts }} as facts
    inner join {{ ref('base_brink__published_batches').render() }} as published
        on facts._etl_batch_id = published.batch_id and {{ brink.same_day('facts', 'published') }}
    left join {{ ref('base_brink__published_moves').render() }} as moves
        on facts._etl_batch_id = moves.earlier_batch_id and facts.order_id = moves.order_id
    where moves.order_id is null
{%- endmacro %}
