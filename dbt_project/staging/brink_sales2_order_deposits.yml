models:
  - name: brink_sales2_order_deposits
    description: One row for each prepayment on an order.
    config:
      meta:
        schema_version: 1
    data_tests:
      - brink.unique_key:
          name: brink_sales2_order_deposits_unique_key
          arguments:
            key: order_deposit_key
      - brink.has_parent:
          name: brink_sales2_order_deposits_has_parent
          arguments:
            parent_key: order_key
            parent: ref('brink_sales2_orders')
      - brink.complete_ordinals:
          name: brink_sales2_order_deposits_complete_ordinals
          arguments:
            ordinal: order_deposit_ordinal
            parent_key: order_key
            lengths: ref('base_brink__orders')
            length: deposit_count
      - brink.gapless_row_ordinals:
          name: brink_sales2_order_deposits_gapless_row_ordinals
      - brink.only_current_batches:
          name: brink_sales2_order_deposits_only_current_batches
    columns:
      - name: company_id
        data_type: varchar(128)
        description: '{{ doc("brink_company_id") }}'
        constraints: [{type: not_null}]
      - name: tenant_id
        data_type: varchar(128)
        description: '{{ doc("brink_tenant_id") }}'
        constraints: [{type: not_null}]
      - name: business_date
        data_type: date
        description: '{{ doc("brink_business_date") }}'
        constraints: [{type: not_null}]
      - name: order_id
        data_type: bigint
        description: '{{ doc("brink_order_id") }}'
        constraints: [{type: not_null}]
      - name: order_key
        data_type: varchar(32)
        description: The key of the row in `brink_sales2_orders` that this one belongs to.
        constraints: [{type: not_null}]
      - name: order_deposit_key
        data_type: varchar(32)
        description: "This row's key: a hash of its parent's key and its ordinal."
        constraints: [{type: not_null}]
      - name: order_deposit_ordinal
        data_type: integer
        description: The position in the parent's list, from 0.
        constraints: [{type: not_null}]
      - name: order_deposit_id
        data_type: integer
        description: The deposit's id.
      - name: amount
        data_type: decimal(18,6)
        description: The amount prepaid.
      - name: deposit_business_date
        data_type: date
        description: The trading day on which the deposit was taken.
      - name: employee_id
        data_type: integer
        description: The employee who took the deposit.
      - name: is_applied
        data_type: boolean
        description: True once the deposit is used against the order.
      - name: is_deleted
        data_type: boolean
        description: True when the deposit was removed.
      - name: is_reversal
        data_type: boolean
        description: True when this row reverses another deposit.
      - name: original_order_deposit_id
        data_type: integer
        description: The `order_deposit_id` that this row reverses.
      - name: payment_id
        data_type: integer
        description: The related payment.
      - name: tender_id
        data_type: integer
        description: The tender definition, set up per store.
      - name: _etl_batch_id
        data_type: varchar(64)
        description: '{{ doc("brink_etl_batch_id") }}'
        constraints: [{type: not_null}]
      - name: _etl_source_type
        data_type: varchar(32)
        description: '{{ doc("brink_etl_source_type") }}'
        constraints: [{type: not_null}]
      - name: _etl_operation_name
        data_type: varchar(64)
        description: '{{ doc("brink_etl_operation_name") }}'
        constraints: [{type: not_null}]
      - name: _etl_contract_name
        data_type: varchar(128)
        description: '{{ doc("brink_etl_contract_name") }}'
        constraints: [{type: not_null}]
      - name: _etl_schema_version
        data_type: integer
        description: '{{ doc("brink_etl_schema_version") }}'
        constraints: [{type: not_null}]
      - name: _etl_ingested_at
        data_type: timestamp
        description: '{{ doc("brink_etl_ingested_at") }}'
        constraints: [{type: not_null}]
      - name: _etl_raw_s3_path
        data_type: varchar(2048)
        description: '{{ doc("brink_etl_raw_s3_path") }}'
        constraints: [{type: not_null}]
      - name: _etl_row_ordinal
        data_type: bigint
        description: '{{ doc("brink_etl_row_ordinal") }}'
        constraints: [{type: not_null}]
