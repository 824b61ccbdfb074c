with entries as (

    select * from {{ ref('base_brink__order_entries') }}
    where {{ brink.is_pending() }}

),

typed as (

    select
        entries.company_id,
        entries.tenant_id,
        entries.business_date,
        entries.order_id,
        entries.order_key,
        entries.order_entry_key,
        entries.order_entry_ordinal,

        {{ brink.as_integer('entries.entry.Id') }} as order_entry_id,
        {{ brink.as_text('entries.entry.$type') }} as entry_type,
        {{ brink.as_integer('entries.entry.DayPartId') }} as day_part_id,
        {{ brink.as_text('entries.entry.Description') }} as description,
        {{ brink.as_integer('entries.entry.ItemId') }} as item_id,
        {{ brink.as_decimal('entries.entry.Price') }} as price,
        {{ brink.as_integer('entries.entry.CompositeOrderItemId') }} as composite_order_item_id,
        {{ brink.as_integer('entries.entry.Denominator') }} as denominator,
        {{ brink.as_integer('entries.entry.DestinationId') }} as destination_id,
        {{ brink.as_decimal('entries.entry.DisplayPrice') }} as display_price,
        {{ brink.as_decimal('entries.entry.GrossSales') }} as gross_sales,
        {{ brink.as_boolean('entries.entry.IsCleared') }} as is_cleared,
        {{ brink.as_boolean('entries.entry.IsDeleted') }} as is_deleted,
        {{ brink.as_boolean('entries.entry.IsVoided') }} as is_voided,
        {{ brink.as_decimal('entries.entry.ItemGrossSales') }} as item_gross_sales,
        {{ brink.as_decimal('entries.entry.ItemNetSales') }} as item_net_sales,
        {{ brink.as_decimal('entries.entry.NetSales') }} as net_sales,
        {{ brink.as_text('entries.entry.Note') }} as note,
        {{ brink.as_integer('entries.entry.SplitItemId') }} as split_item_id,

        {{ brink.envelope('entries', document_order='entries.order_ordinal, entries.order_entry_ordinal') }}

    from entries

)

select * from typed
