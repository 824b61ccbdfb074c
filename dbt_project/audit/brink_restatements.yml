models:
  - name: brink_restatements
    description: >
      One row for each time that a tenant-day was replaced or withdrawn.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}restatements"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: restated_at
        description: When it happened, in UTC.
      - name: trigger_type
        description: What caused it.
      - name: requested_by
        description: Who asked for it.
      - name: batch_id_before
        description: The batch that was replaced.
      - name: batch_id_after
        description: The batch that replaced it.
      - name: orders_before
        description: Orders in the earlier batch.
      - name: orders_after
        description: Orders in the later batch.
      - name: net_sales_before
        description: Net sales of closed orders in the earlier batch.
      - name: net_sales_after
        description: Net sales of closed orders in the later batch.
      - name: net_sales_change
        description: After less before.
