models:
  - name: brink_sales2_order_payment_additional_data
    description: One row for each name and value attached to a payment.
    config:
      meta:
        schema_version: 1
    data_tests:
      - brink.invariants:
          name: brink_sales2_order_payment_additional_data_invariants
          arguments:
            row: order_payment_additional_data
            parent: ref('brink_sales2_order_payments')
            parent_key: order_payment_key
            lengths: ref('base_brink__order_payments')
            length: additional_data_count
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
      - name: order_payment_key
        data_type: varchar(32)
        description: The key of the row in `brink_sales2_order_payments` that this one belongs to.
        constraints: *not_null
      - name: order_payment_additional_data_key
        data_type: varchar(32)
        description: "This row's key: a hash of its parent's key and its ordinal."
        constraints: *not_null
      - name: order_payment_additional_data_ordinal
        data_type: integer
        description: The position in the parent's list, from 0.
        constraints: *not_null
      # From the field catalog, by `make generate`:
      - name: name
        data_type: varchar(1024)
        description: The name of the value.
      - name: value
        data_type: varchar(65535)
        description: The value. Null when the name says that it is a token.
        config:
          tags:
          - free_text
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
