{{ config(severity='warn') }}

select * from {{ ref('brink_reconciliation') }} as variances
where variances._etl_batch_id in (
    select batches.batch_id from {{ brink.landing_table('brink_batches') }} as batches
    where batches.load_seq > {{ brink.tested_seq(['model.brink.base_brink__order_facts']) }}
)
