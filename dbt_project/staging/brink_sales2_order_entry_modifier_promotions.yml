models:
  - name: brink_sales2_order_entry_modifier_promotions
    description: One row for each modifier's share of an order promotion.
    config:
      meta:
        schema_version: 1
    data_tests:
      - brink.invariants:
          name: brink_sales2_order_entry_modifier_promotions_invariants
          arguments:
            row: order_entry_modifier_promotion
            parent: ref('brink_sales2_order_entry_modifiers')
            parent_key: order_entry_modifier_key
            lengths: ref('base_brink__order_entry_modifiers')
            length: promotion_count
    columns:
      - name: company_id
        data_type: varchar(128)
        description: '{{ doc("brink_company_id") }}'
        constraints: &not_null [{type: not_null, warn_unsupported: false}]
      - name: tenant_id
        data_type: varchar(128)
        description: '{{ doc("brink_tenant_id") }}'
        constraints: *not_null
      - name: business_date
        data_type: date
        description: '{{ doc("brink_business_date") }}'
        constraints: *not_null
      - name: order_id
        data_type: bigint
        description: '{{ doc("brink_order_id") }}'
        constraints: *not_null
      - name: order_key
        data_type: varchar(32)
        description: The key of the row in `brink_sales2_orders` that this one belongs to.
        constraints: *not_null
      - name: order_entry_key
        data_type: varchar(32)
        description: The key of the row in `brink_sales2_order_entries` that this one belongs to.
        constraints: *not_null
      - name: order_entry_modifier_key
        data_type: varchar(32)
        description: The key of the row in `brink_sales2_order_entry_modifiers` that this one belongs to.
        constraints: *not_null
      - name: order_entry_modifier_promotion_key
        data_type: varchar(32)
        description: "This row's key: a hash of its parent's key and its ordinal."
        constraints: *not_null
      - name: order_entry_modifier_promotion_ordinal
        data_type: integer
        description: The position in the parent's list, from 0.
        constraints: *not_null
      # From the field catalog, by `make generate`:
      - name: order_entry_modifier_promotion_id
        data_type: integer
        description: Brink's id for this share.
      - name: amount
        data_type: decimal(18,6)
        description: This modifier's share of an order promotion. The order-level row already counts it.
      - name: order_promotion_id
        data_type: integer
        description: The `order_promotion_id` that this is a share of, within the same order.
      # End of the generated columns.
      - name: _etl_batch_id
        data_type: varchar(64)
        description: '{{ doc("brink_etl_batch_id") }}'
        constraints: *not_null
      - name: _etl_source_type
        data_type: varchar(32)
        description: '{{ doc("brink_etl_source_type") }}'
        constraints: *not_null
      - name: _etl_operation_name
        data_type: varchar(64)
        description: '{{ doc("brink_etl_operation_name") }}'
        constraints: *not_null
      - name: _etl_contract_name
        data_type: varchar(128)
        description: '{{ doc("brink_etl_contract_name") }}'
        constraints: *not_null
      - name: _etl_schema_version
        data_type: integer
        description: '{{ doc("brink_etl_schema_version") }}'
        constraints: *not_null
      - name: _etl_ingested_at
        data_type: timestamp
        description: '{{ doc("brink_etl_ingested_at") }}'
        constraints: *not_null
      - name: _etl_raw_s3_path
        data_type: varchar(2048)
        description: '{{ doc("brink_etl_raw_s3_path") }}'
        constraints: *not_null
      - name: _etl_row_ordinal
        data_type: bigint
        description: '{{ doc("brink_etl_row_ordinal") }}'
        constraints: *not_null
