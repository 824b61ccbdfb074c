models:
  - name: brink_sales2_order_entry_modifier_promotions
    description: One row for each modifier's share of an order promotion.
    config:
      meta:
        schema_version: 1
    data_tests:
      - brink.unique_key:
          name: brink_sales2_order_entry_modifier_promotions_unique_key
          arguments:
            key: order_entry_modifier_promotion_key
      - brink.has_parent:
          name: brink_sales2_order_entry_modifier_promotions_has_parent
          arguments:
            parent_key: order_entry_modifier_key
            parent: ref('brink_sales2_order_entry_modifiers')
      - brink.complete_ordinals:
          name: brink_sales2_order_entry_modifier_promotions_complete_ordinals
          arguments:
            ordinal: order_entry_modifier_promotion_ordinal
            parent_key: order_entry_modifier_key
            lengths: ref('base_brink__order_entry_modifiers')
            length: promotion_count
      - brink.gapless_row_ordinals:
          name: brink_sales2_order_entry_modifier_promotions_gapless_row_ordinals
      - brink.only_current_batches:
          name: brink_sales2_order_entry_modifier_promotions_only_current_batches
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
      - name: order_entry_key
        data_type: varchar(32)
        description: The key of the row in `brink_sales2_order_entries` that this one belongs to.
        constraints: [{type: not_null}]
      - name: order_entry_modifier_key
        data_type: varchar(32)
        description: The key of the row in `brink_sales2_order_entry_modifiers` that this one belongs to.
        constraints: [{type: not_null}]
      - name: order_entry_modifier_promotion_key
        data_type: varchar(32)
        description: "This row's key: a hash of its parent's key and its ordinal."
        constraints: [{type: not_null}]
      - name: order_entry_modifier_promotion_ordinal
        data_type: integer
        description: The position in the parent's list, from 0.
        constraints: [{type: not_null}]
      - name: order_entry_modifier_promotion_id
        data_type: integer
        description: Brink's id for this share.
      - name: amount
        data_type: decimal(18,6)
        description: This modifier's share of an order promotion. The order-level row already counts it.
      - name: order_promotion_id
        data_type: integer
        description: The `order_promotion_id` that this is a share of, within the same order.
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
