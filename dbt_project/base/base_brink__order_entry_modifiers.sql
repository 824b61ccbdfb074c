{#-
    Redshift cannot unnest inside a recursive CTE, so there is one CTE for each depth. The first
    depths are large and cheap to compute again; the others are small.
-#}
{%- set depths = range(1, brink.max_modifier_depth() + 1) -%}

with depth_0 as {{ brink.cte_hint(stored=false) }} (

    select
        {{ brink.lineage('entries') }},
        entries.order_entry_key,
        entries.order_entry_ordinal,
        cast(null as varchar(32)) as order_entry_modifier_key,
        cast('' as varchar(64)) as modifier_path,
        entries.entry as node

    from {{ ref('base_brink__order_entries') }} as entries
    where {{ brink.is_pending() }}

),

{% for depth in depths %}
{% set above = 'depth_' ~ (depth - 1) %}
depth_{{ depth }} as {{ brink.cte_hint(stored=not loop.first) }} (

    select
        {{ brink.lineage(above) }},
        {{ above }}.order_entry_key,
        {{ above }}.order_entry_ordinal,
        {{ above }}.order_entry_modifier_key as parent_modifier_key,
        {{ brink.child_key(above ~ ('.order_entry_key' if loop.first else '.order_entry_modifier_key'), 'modifier') }}
            as order_entry_modifier_key,
        {{ brink.ordinal('modifier') }} as order_entry_modifier_ordinal,
        cast({{ above }}.modifier_path || lpad(cast(modifier_index as varchar), 7, '0') as varchar(64))
            as modifier_path,
        modifier as node

    from {{ brink.each(above ~ '.node.Modifiers', 'modifier') }}
    where {{ brink.list_length(above ~ '.node.Modifiers') }} > 0

),
{% endfor %}

modifiers as (

    {% for depth in depths %}
    select
        {{ brink.lineage('nested') }},
        nested.order_entry_key,
        nested.order_entry_ordinal,
        nested.parent_modifier_key,
        nested.order_entry_modifier_key,
        nested.order_entry_modifier_ordinal,
        {{ depth }} as modifier_depth,
        nested.modifier_path,
        cast(nested.modifier_path || 'z' as varchar(64)) as closing_path,
        {{ brink.without_nested_modifiers('nested.node') }} as modifier,

        {{ brink.list_length('nested.node.Modifiers') }} as modifier_count,
        {{ brink.list_length('nested.node.Taxes') }} as tax_count,
        {{ brink.list_length('nested.node.Promotions') }} as promotion_count

    from depth_{{ depth }} as nested
    {{ 'union all' if not loop.last }}
    {% endfor %}

)

select * from modifiers
