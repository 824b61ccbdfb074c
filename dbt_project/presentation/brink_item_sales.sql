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
        -- Rounded as a decimal, since a rounded double can lie just under its value.
        cast(round(cast(sum(quantity) as decimal(38, 10)), 4) as decimal(18, 4)) as quantity,
        sum(gross_sales) as gross_sales,
        sum(net_sales) as net_sales,
        sum(modifier_net_sales) as modifier_net_sales

    from lines
    group by 1, 2, 3, 4

)

select * from items
