models:
  - name: brink_discount_summary
    description: >
      One row for each tenant-day, kind and id, over closed orders that were not wholly voided.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}discount_summary"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: kind
        description: Either discount or promotion.
      - name: discount_id
        description: The discount's id, or the promotion's. The two kinds can share ids.
      - name: discount_name
        description: The discount's or the promotion's name. Null when it has none.
      - name: uses
        description: How many times it was applied to an order.
      - name: amount
        description: The sum of the order-level amounts.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
