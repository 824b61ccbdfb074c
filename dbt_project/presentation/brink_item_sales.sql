{{ config(post_hook="{{ brink.drop_format_1_table('base_brink__item_facts') }}") }}

with lines as (

    {{ brink.counted(ref('base_brink__line_facts').render()) }}

),

items as (

    select
        company_id,
        tenant_id,
        business_date,
        item_id,
        max(description) as description,
        {{ brink.rounded('sum(quantity)', 4) }} as quantity,
        sum(gross_sales) as gross_sales,
        sum(net_sales) as net_sales,
        sum(modifier_net_sales) as modifier_net_sales

    from lines
    group by 1, 2, 3, 4

),

named as (

    select
        items.*,
        item.name as item_name,
        item.category,
        stores.tenant_name,
        stores.region

    from items
    {{ brink.left_join_name('items', 'item') }}
    {{ brink.left_join_store('items') }}

)

select * from named
