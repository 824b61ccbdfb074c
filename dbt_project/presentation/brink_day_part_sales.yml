models:
  - name: brink_day_part_sales
    description: >
      One row for each tenant-day and day part, over the rows of `order_lines`.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}day_part_sales"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: day_part_id
        description: The day part that Brink put on the lines.
      - name: day_part_name
        description: The day part's name. Null when it has none.
      - name: quantity
        description: Lines sold, less lines refunded.
      - name: gross_sales
        description: '`ItemGrossSales` of the lines and their modifiers.'
      - name: net_sales
        description: '`ItemNetSales` of the lines and their modifiers. Surcharges are not in it.'
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
