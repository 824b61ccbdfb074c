models:
  - name: brink_reconciliation
    description: >
      One row for each check that a current order misses by more than the tolerance, unless the
      variance is accepted. Brink publishes no formula, so these are warnings.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}reconciliation"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: order_id
        description: '{{ doc("brink_order_id") }}'
      - name: order_key
        description: The order's key in staging.
      - name: _etl_batch_id
        description: The order's batch.
      - name: check_name
        description: One of gross_sales, net_sales, order_taxes, line_taxes, discount_allocations, promotion_allocations and payments.
      - name: header_amount
        description: What the order states.
      - name: detail_amount
        description: What its rows add up to.
      - name: difference
        description: The header less the detail.
