models:
  - name: brink_schema_drift
    description: >
      One row for each member in current batches that the field catalog does not know.
    config:
      alias: "{{ var('brink_alias_prefix', '') }}schema_drift"
    columns:
      - name: company_id
        description: '{{ doc("brink_company_id") }}'
      - name: path
        description: Where the member is within an order, such as `Entries.NonRevenueItem`.
      - name: first_date
        description: The earliest business date that has it.
      - name: last_date
        description: The latest business date that has it.
      - name: occurrences
        description: How many times it appears.
