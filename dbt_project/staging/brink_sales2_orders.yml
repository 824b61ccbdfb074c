models:
  - name: brink_sales2_orders
    description: One row for each order, open or closed.
    config:
      meta:
        schema_version: 1
    data_tests:
      - brink.invariants:
          name: brink_sales2_orders_invariants
          arguments:
            row: order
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
        description: "This row's key: a hash of company, tenant, business date and order id."
        constraints: *not_null
      - name: order_ordinal
        data_type: integer
        description: The order's position in its tenant-day, from 0.
        constraints: *not_null
      # From the field catalog, by `make generate`:
      - name: order_business_date
        data_type: date
        description: The trading day that the order itself states.
      - name: closed_time
        data_type: timestamp
        description: When the order was closed, in UTC. Null while it is open.
      - name: closed_time_offset_minutes
        data_type: integer
        description: The offset that Brink sent with `closed_time`. It may be 0 whatever the store's zone.
      - name: count
        data_type: integer
        description: 1 for a real transaction, 0 for an emptied order. Sum it to count transactions.
      - name: customer_id
        data_type: varchar(256)
        description: The customer assigned to the order.
        config:
          tags:
          - guest
      - name: customer_masked_account_number
        data_type: varchar(256)
        description: The customer's masked account number.
        config:
          tags:
          - guest
      - name: destination_id
        data_type: integer
        description: The channel, such as eat in, drive-through or a delivery partner.
      - name: display_subtotal
        data_type: decimal(18,6)
        description: The subtotal as the guest saw it.
      - name: display_tax
        data_type: decimal(18,6)
        description: The tax as the guest saw it.
      - name: employee_id
        data_type: integer
        description: The employee who handled the order.
      - name: first_send_time
        data_type: timestamp
        description: When the order first went to the kitchen, in UTC.
      - name: first_send_time_offset_minutes
        data_type: integer
        description: The offset that Brink sent with `first_send_time`. It may be 0 whatever the store's zone.
      - name: gross_sales
        data_type: decimal(18,6)
        description: Sales before discounts and promotions.
      - name: guest_count
        data_type: integer
        description: The number of guests.
      - name: guest_count_fractional
        data_type: decimal(18,6)
        description: The number of guests, allowing for shares of a split order.
      - name: id_encoded
        data_type: varchar(256)
        description: The order id in Brink's text form.
      - name: id_no_location
        data_type: integer
        description: The order id without its location part.
      - name: is_closed
        data_type: boolean
        description: True once the order is closed. A closed order can be reopened.
      - name: is_future_order
        data_type: boolean
        description: True for an order placed in advance.
      - name: is_refund
        data_type: boolean
        description: True for a refund, whose amounts are negative.
      - name: is_tax_exempt
        data_type: boolean
        description: True when the order is exempt from tax.
      - name: modified_time
        data_type: timestamp
        description: When the order last changed, in UTC.
      - name: modified_time_offset_minutes
        data_type: integer
        description: The offset that Brink sent with `modified_time`. It may be 0 whatever the store's zone.
      - name: name
        data_type: varchar(4096)
        description: The order's label, often the guest's name.
        config:
          tags:
          - guest
      - name: net_sales
        data_type: decimal(18,6)
        description: Sales after discounts and promotions, without tax. This ties to Brink's reports.
      - name: number
        data_type: integer
        description: The receipt number. It repeats, so it is not a key.
      - name: opened_time
        data_type: timestamp
        description: When the order was started, in UTC.
      - name: opened_time_offset_minutes
        data_type: integer
        description: The offset that Brink sent with `opened_time`. It may be 0 whatever the store's zone.
      - name: order_additional_details
        data_type: varchar(65535)
        description: Free text attached to the order.
        config:
          tags:
          - free_text
      - name: pickup_time
        data_type: timestamp
        description: The requested pickup time. Brink states no zone for it.
      - name: refund_reason_id
        data_type: integer
        description: The reason for a refund.
      - name: rounding
        data_type: decimal(18,6)
        description: Cash rounding.
      - name: section_id
        data_type: integer
        description: The dining section.
      - name: subtotal
        data_type: decimal(18,6)
        description: Brink's subtotal.
      - name: tax
        data_type: decimal(18,6)
        description: The order's total tax.
      - name: tax_exempt_id
        data_type: varchar(1024)
        description: The guest's tax exemption reference.
        config:
          tags:
          - guest
      - name: terminal_id
        data_type: integer
        description: The register.
      - name: till_number
        data_type: integer
        description: The till.
      - name: total
        data_type: decimal(18,6)
        description: The amount due.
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
