models:
  - name: brink_daily_sales
    description: >
      One row for each tested tenant-day. An empty day has zeros, and a day that is not loaded has
      no row. Every figure covers closed orders, refunds included, unless it says otherwise.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}daily_sales"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: transactions
        description: The sum of Brink's `Count`.
      - name: gross_sales
        description: The sum of the orders' `GrossSales`.
      - name: discounts
        description: Order-level discounts, without those left on wholly voided orders.
      - name: promotions
        description: Order-level promotions, without those left on wholly voided orders.
      - name: net_sales
        description: The sum of the orders' `NetSales`.
      - name: tax
        description: The sum of the orders' `Tax`.
      - name: surcharges
        description: Fees. Gross and net sales include them.
      - name: tips
        description: Tips on payments that were not deleted.
      - name: gift_cards_sold
        description: The value loaded on gift cards. It is not part of sales.
      - name: refunds
        description: The net sales of refund orders, a negative amount that `net_sales` already includes.
      - name: open_orders
        description: The number of orders that are still open.
      - name: open_net_sales
        description: The net sales of those open orders.
      - name: guests
        description: The sum of the orders' `GuestCount`.
      - name: voids
        description: The `Price` of voided lines. It is not part of sales.
      - name: average_check
        description: Net sales divided by transactions. Null when there are none.
      - name: net_sales_last_week
        description: Net sales 7 days before. Null when that day is not loaded.
      - name: net_sales_last_year
        description: Net sales 364 days before, the same weekday. Null when that day is not loaded.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
