models:
  - name: brink_coverage
    description: >
      One row for each store and date on which it is expected, up to the company's latest date.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}coverage"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: status
        description: One of loaded, empty, waiting, failed, held, withdrawn and missing, as in `brink-elt status`.
      - name: order_count
        description: Orders in the current batch. A failed day may still have an earlier batch.
      - name: net_sales
        description: Net sales of the closed orders in the current batch.
      - name: batch_id
        description: The current batch.
      - name: checkpoint
        description: How far that batch has come, from landed to exported.
      - name: message
        description: Why the day is failed, held, waiting or withdrawn.
