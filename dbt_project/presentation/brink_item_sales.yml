models:
  - name: brink_item_sales
    description: >
      One row for each tenant-day and menu item, over closed orders. Voided, deleted and cleared
      lines and gift cards are left out. Modifiers count toward the item that they modify.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}item_sales"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: item_id
        description: The menu item.
      - name: description
        description: The line's label; the last in sort order when the day has several.
      - name: quantity
        description: Lines sold, less lines refunded. A part of a split item counts as its fraction.
      - name: gross_sales
        description: "`ItemGrossSales` of the lines and their modifiers."
      - name: net_sales
        description: "`ItemNetSales` of the lines and their modifiers."
      - name: modifier_net_sales
        description: The modifiers' part of `net_sales`.
      - name: item_name
        description: The item's name. Null when it has none.
      - name: category
        description: The item's revenue center, or its category in the names file.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
