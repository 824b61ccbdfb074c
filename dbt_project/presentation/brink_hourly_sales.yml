models:
  - name: brink_hourly_sales
    description: >
      One row for each tenant-day and hour on the store's clock, over closed orders, by the time
      they were opened. The hour that repeats when clocks go back is one row.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}hourly_sales"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: local_date
        description: The calendar date on the store's clock. Null when the store has no time zone.
      - name: local_hour
        description: The hour on the store's clock, 0 to 23. Null when the store has no time zone.
      - name: transactions
        description: The sum of Brink's `Count`.
      - name: gross_sales
        description: The sum of the orders' `GrossSales`.
      - name: net_sales
        description: The sum of the orders' `NetSales`.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
