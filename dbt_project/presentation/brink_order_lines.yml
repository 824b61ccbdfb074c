models:
  - name: brink_order_lines
    description: >
      One row for each live line of a closed order. Voided, deleted and cleared lines and gift cards
      are left out. Modifiers count toward their line.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}order_lines"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: order_id
        description: '{{ doc("brink_order_id") }}'
      - name: order_entry_ordinal
        description: The line's position in its order, from 0.
      - name: item_id
        description: The menu item.
      - name: item_name
        description: The item's name. Null when it has none.
      - name: category
        description: The item's revenue center, or its category in the names file.
      - name: day_part_id
        description: The day part that Brink put on the line.
      - name: day_part_name
        description: The day part's name. Null when it has none.
      - name: destination_id
        description: The line's channel, or else its order's.
      - name: destination_name
        description: The channel's name. Null when it has none.
      - name: quantity
        description: 1, or -1 on a refund. A part of a split item is its fraction.
      - name: gross_sales
        description: '`ItemGrossSales` of the line and its modifiers.'
      - name: net_sales
        description: '`ItemNetSales` of the line and its modifiers.'
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
