seeds:
  - name: brink_field_catalog
    description: Every GetOrders member with its kind, column and sensitivity. The reader uses this file too.
    config:
      column_types:
        nillable: boolean
        max_bytes: integer
  - name: brink_result_codes
    description: The meaning of each GetOrders ResultCode.
  - name: brink_accepted_variances
    description: Variances that audit.reconciliation leaves out, one row for each order and check.
    config:
      column_types:
        company_id: varchar(128)
        tenant_id: varchar(128)
        business_date: date
        order_id: bigint
        check_name: varchar(32)
        reason: varchar(1024)
