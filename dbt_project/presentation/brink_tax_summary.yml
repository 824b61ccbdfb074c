models:
  - name: brink_tax_summary
    description: >
      One row for each tenant-day and tax, over closed orders.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}tax_summary"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: business_date
        description: '{{ doc("brink_business_date") }}'
      - name: tax_id
        description: The tax definition, set up per store.
      - name: tax_name
        description: The tax's name. Null when it has none.
      - name: amount
        description: The sum of the orders' own tax rows, less refunded tax.
      - name: tenant_name
        description: '{{ doc("brink_tenant_name") }}'
      - name: region
        description: '{{ doc("brink_region") }}'
