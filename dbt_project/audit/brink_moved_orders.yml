models:
  - name: brink_moved_orders
    description: >
      One row for each earlier version of an order that is on more than one date of its store.
      Staging has every version. Presentation counts only the one with the latest ModifiedTime.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}moved_orders"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: order_id
        description: '{{ doc("brink_order_id") }}'
      - name: opened_time
        description: When the order was opened, in UTC. With its id, this tells it from any other order.
      - name: business_date
        description: The date on which presentation counts the order.
      - name: net_sales
        description: The net sales of the version that is counted.
      - name: earlier_business_date
        description: The date that has the earlier version.
      - name: earlier_net_sales
        description: The net sales of the earlier version, which presentation leaves out.
