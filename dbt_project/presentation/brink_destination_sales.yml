models:
  - name: brink_destination_sales
    description: >
      One row for each tenant-day and channel, over closed orders.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}destination_sales"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: destination_id
        description: The order's channel, such as eat in or drive-through.
      - name: destination_name
        description: The channel's name. Null when it has none.
      - name: transactions
        description: The sum of Brink's `Count`.
      - name: net_sales
        description: The sum of the orders' `NetSales`.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
