models:
  - name: brink_sales2_order_entries
    description: "One row for each line of an order: an item or a gift card. Voided, deleted and cleared lines are kept."
    config:
      meta:
        schema_version: 1
    data_tests:
      - brink.invariants:
          name: brink_sales2_order_entries_invariants
          arguments:
            row: order_entry
            parent: ref('brink_sales2_orders')
            parent_key: order_key
            lengths: ref('base_brink__orders')
            length: entry_count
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
        description: "This row's key: a hash of its parent's key and its ordinal."
        constraints: *not_null
      - name: order_entry_ordinal
        data_type: integer
        description: The position in the parent's list, from 0.
        constraints: *not_null
      # From the field catalog, by `make generate`:
      - name: order_entry_id
        data_type: integer
        description: The line's id within its order.
      - name: entry_type
        data_type: varchar(256)
        description: '`OrderItem` or `OrderGiftCard`. A gift card has no flags, sales figures, taxes or modifiers.'
        constraints:
        - type: not_null
          warn_unsupported: false
      - name: day_part_id
        data_type: integer
        description: The day part. It is not a revenue centre.
      - name: description
        data_type: varchar(4096)
        description: The line's label.
      - name: item_id
        data_type: integer
        description: The menu item. Each unit sold is a line of its own.
      - name: price
        data_type: decimal(18,6)
        description: The line's price, kept when it is voided. For a gift card, the value loaded.
      - name: composite_order_item_id
        data_type: integer
        description: For a combo component, the `order_entry_id` of the combo.
      - name: denominator
        data_type: integer
        description: The number of parts that a split item was divided into.
      - name: destination_id
        data_type: integer
        description: The channel of this line.
      - name: display_price
        data_type: decimal(18,6)
        description: The price as the guest saw it.
      - name: gross_sales
        data_type: decimal(18,6)
        description: Gross sales of the item with its modifiers.
      - name: is_cleared
        data_type: boolean
        description: True when the line was cleared, and so is not a sale.
      - name: is_deleted
        data_type: boolean
        description: True when the line was deleted, and so is not a sale.
      - name: is_voided
        data_type: boolean
        description: True when the line was voided, and so is not a sale.
      - name: item_gross_sales
        data_type: decimal(18,6)
        description: Gross sales of the item alone.
      - name: item_net_sales
        data_type: decimal(18,6)
        description: Net sales of the item alone.
      - name: net_sales
        data_type: decimal(18,6)
        description: Net sales of the item with its modifiers.
      - name: note
        data_type: varchar(65535)
        description: Free text attached to the line.
        config:
          tags:
          - free_text
      - name: split_item_id
        data_type: integer
        description: Links the parts of a split item.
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
