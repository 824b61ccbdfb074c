with orders as (

    select * from {{ ref('base_brink__orders') }}
    where {{ brink.is_pending() }}

),

entries as (

    select
        {{ brink.lineage('orders') }},
        {{ brink.child_key('orders.order_key', 'entry') }} as order_entry_key,
        {{ brink.ordinal('entry') }} as order_entry_ordinal,
        entry,

        {{ brink.object_count('entry.Void') }} as void_count,
        {{ brink.list_length('entry.Taxes') }} as tax_count,
        {{ brink.list_length('entry.Promotions') }} as promotion_count,
        {{ brink.list_length('entry.Discounts') }} as discount_count,
        {{ brink.list_length('entry.Modifiers') }} as modifier_count

    from {{ brink.each('orders.document.Entries', 'entry') }}

)

select * from entries
