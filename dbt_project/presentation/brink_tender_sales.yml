models:
  - name: brink_tender_sales
    description: >
      One row for each tenant-day, payment date and tender. Deleted payments are left out.
      `business_date` is the order's date.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}tender_sales"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: payment_business_date
        description: The trading day on which the money was taken.
      - name: tender_id
        description: The tender definition, set up per store.
      - name: payments
        description: The number of payments.
      - name: amount
        description: The sum of the payments' `Amount`, tips included.
      - name: tips
        description: The tips within `amount`.
      - name: open_order_amount
        description: The part of `amount` that was taken on orders which are still open.
      - name: tender_name
        description: The tender's name. Null when it has none.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
