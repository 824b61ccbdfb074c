models:
  - name: brink_unnamed
    description: >
      One row for each id in the published orders that has no name in its store.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}unnamed"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: tenant_id
        description: '{{ doc("brink_tenant_id") }}'
      - name: kind
        description: What the id is of, as in the names file.
      - name: id
        description: The id.
      - name: first_date
        description: The earliest business date that has it.
      - name: last_date
        description: The latest business date that has it.
