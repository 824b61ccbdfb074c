models:
  - name: brink_sales2_order_promotions
    description: One row for each promotion applied to an order.
    config:
      meta:
        schema_version: 1
    data_tests:
      - brink.invariants:
          name: brink_sales2_order_promotions_invariants
          arguments:
            row: order_promotion
            parent: ref('brink_sales2_orders')
            parent_key: order_key
            lengths: ref('base_brink__orders')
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
      - name: order_promotion_key
        data_type: varchar(32)
        description: "This row's key: a hash of its parent's key and its ordinal."
        constraints: *not_null
      - name: order_promotion_ordinal
        data_type: integer
        description: The position in the parent's list, from 0.
        constraints: *not_null
      # From the field catalog, by `make generate`:
      - name: order_promotion_id
        data_type: integer
        description: The id of this use of the promotion, within its order.
      - name: amount
        data_type: decimal(18,6)
        description: The reduction, positive on a sale.
      - name: approver_employee_id
        data_type: integer
        description: The employee who approved the promotion.
      - name: employee_id
        data_type: integer
        description: The employee who applied the promotion.
      - name: name
        data_type: varchar(4096)
        description: The promotion's label. It is often null, so group by `promotion_id`.
      - name: promotion_id
        data_type: integer
        description: The promotion definition, set up per store.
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
