models:
  - name: brink_orders
    description: >
      One row for each order of a tested tenant-day, open or closed, without guest or card data.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}orders"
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
      - name: order_number
        description: The receipt number.
      - name: destination_id
        description: The channel.
      - name: terminal_id
        description: The register.
      - name: opened_time
        description: When the order was started, in UTC.
      - name: opened_local_time
        description: The same on the store's clock. Null when the store has no time zone.
      - name: closed_time
        description: When the order was closed, in UTC.
      - name: is_closed
        description: True for an order that counts in sales.
      - name: is_refund
        description: True for a refund, whose amounts are negative.
      - name: transactions
        description: "Brink's `Count`: 1, or 0 for an emptied order."
      - name: guest_count
        description: The number of guests.
      - name: gross_sales
        description: Brink's `GrossSales`.
      - name: discounts
        description: Order-level discounts; 0 on a wholly voided order.
      - name: promotions
        description: Order-level promotions; 0 on a wholly voided order.
      - name: net_sales
        description: Brink's `NetSales`.
      - name: tax
        description: Brink's `Tax`.
      - name: surcharges
        description: Fees. Gross and net sales include them.
      - name: tips
        description: Tips on payments that were not deleted.
      - name: gift_cards_sold
        description: The value loaded on gift cards.
      - name: total
        description: The amount due.
      - name: payments
        description: Payments that were not deleted, tips included.
      - name: destination_name
        description: The channel's name. Null when it has none.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
