with landed as (

    select * from {{ source('brink_landing', 'brink_getorders') }}
    where {{ brink.is_pending() }} and {{ brink.is_pending_batch('batch_id') }}

),

parsed as (

    select
        company_id,
        tenant_id,
        business_date,
        order_id,
        cast(md5(
            company_id || '|' || tenant_id || '|' || cast(business_date as varchar)
            || '|' || cast(order_id as varchar)
        ) as varchar(32)) as order_key,
        order_ordinal,
        load_seq,
        batch_id as _etl_batch_id,
        source_type as _etl_source_type,
        landed_at as _etl_ingested_at,
        raw_path as _etl_raw_s3_path,
        -- A directly landed payload is whole. If it has card data in a text, a copy without is beside it.
        {{ brink.parse_order('coalesce(clean_payload, payload)') }} as document

    from landed
    where {{ brink.every_value_casts(source('brink_landing', 'brink_getorders')) }}

),

counted as (

    select
        parsed.*,
        {{ brink.list_length('parsed.document.Entries') }} as entry_count,
        {{ brink.list_length('parsed.document.Payments') }} as payment_count,
        {{ brink.list_length('parsed.document.Taxes') }} as tax_count,
        {{ brink.list_length('parsed.document.Discounts') }} as discount_count,
        {{ brink.list_length('parsed.document.Promotions') }} as promotion_count,
        {{ brink.list_length('parsed.document.Surcharges') }} as surcharge_count,
        {{ brink.list_length('parsed.document.Deposits') }} as deposit_count

    from parsed

)

select * from counted
