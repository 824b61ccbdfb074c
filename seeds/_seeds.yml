seeds:
  - name: brink_field_catalog
    description: Every GetOrders member with its kind, column and sensitivity. The reader uses this file too.
    config:
      # Made anew each time, since a later release may have other columns.
      full_refresh: true
      column_types:
        parent: varchar(128)
        member: varchar(128)
        kind: varchar(32)
        nillable: boolean
        child: varchar(128)
        element: varchar(128)
        column_name: varchar(128)
        max_bytes: integer
        sensitivity: varchar(32)
        subtype: varchar(128)
        path: varchar(1024)
        description: varchar(1024)
  - name: brink_result_codes
    description: The meaning of each GetOrders ResultCode.
    config:
      full_refresh: true
      column_types:
        result_code: integer
        meaning: varchar(1024)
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
