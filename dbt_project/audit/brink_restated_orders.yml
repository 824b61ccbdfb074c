models:
  - name: brink_restated_orders
    description: >
      One row for each order that differs between the two batches of a row of `restatements`. A
      restatement whose orders are no longer in landing has no rows.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}restated_orders"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: restated_at
        description: When the day was replaced or withdrawn, in UTC.
      - name: batch_id_before
        description: The batch that was replaced.
      - name: batch_id_after
        description: The batch that replaced it.
      - name: order_id
        description: '{{ doc("brink_order_id") }}'
      - name: change
        description: One of added, removed and changed. A change may be in any member, such as a tip.
      - name: net_sales_before
        description: Its net sales in the earlier batch. Null if it was absent or open.
      - name: net_sales_after
        description: Its net sales in the later batch. Null if it is absent or open.
      - name: net_sales_change
        description: After less before.
