models:
  - name: brink_sales2_order_entry_modifier_taxes
    description: One row for each tax on a modifier.
    config:
      meta:
        schema_version: 1
    data_tests:
      - brink.unique_key:
          name: brink_sales2_order_entry_modifier_taxes_unique_key
          arguments:
            key: order_entry_modifier_tax_key
      - brink.has_parent:
          name: brink_sales2_order_entry_modifier_taxes_has_parent
          arguments:
            parent_key: order_entry_modifier_key
            parent: ref('brink_sales2_order_entry_modifiers')
      - brink.complete_ordinals:
          name: brink_sales2_order_entry_modifier_taxes_complete_ordinals
          arguments:
            ordinal: order_entry_modifier_tax_ordinal
            parent_key: order_entry_modifier_key
            lengths: ref('base_brink__order_entry_modifiers')
            length: tax_count
      - brink.gapless_row_ordinals:
          name: brink_sales2_order_entry_modifier_taxes_gapless_row_ordinals
      - brink.only_current_batches:
          name: brink_sales2_order_entry_modifier_taxes_only_current_batches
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
      - name: order_entry_modifier_tax_key
        data_type: varchar(32)
        description: "This row's key: a hash of its parent's key and its ordinal."
        constraints: [{type: not_null}]
      - name: order_entry_modifier_tax_ordinal
        data_type: integer
        description: The position in the parent's list, from 0.
        constraints: [{type: not_null}]
      - name: order_entry_modifier_tax_id
        data_type: integer
        description: Brink's id for this tax line.
      - name: amount
        data_type: decimal(18,6)
        description: Tax on this modifier, which may carry fractions of a cent.
      - name: is_inclusive
        data_type: boolean
        description: True when the tax is already inside the price.
      - name: tax_id
        data_type: integer
        description: The tax definition, set up per store.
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
