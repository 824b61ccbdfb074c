# These run on DuckDB. On Redshift a unit test's session cannot read mixed-case members.
unit_tests:
  - name: brink_taxes_unnest_from_zero_in_document_order
    model: brink_sales2_order_entry_taxes
    config: &on_duckdb
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"
    given:
      - input: ref('base_brink__order_entries')
        format: sql
        rows: |
          select
              'acme' as company_id, 's1' as tenant_id, date '2025-11-01' as business_date,
              1 as order_id, 'k' as order_key, 0 as order_ordinal, 'b1' as _etl_batch_id,
              'fleet_s3_import' as _etl_source_type, timestamp '2025-11-02' as _etl_ingested_at,
              'f' as _etl_raw_s3_path, order_entry_key, order_entry_ordinal,
              {'Taxes': [{'Id': n, 'Amount': 0.25, 'IsInclusive': false, 'TaxId': 9} for n in ids]} as entry
          from (values ('c', 2, [30]), ('b', 1, []), ('a', 0, [20, 10]))
              as entries (order_entry_key, order_entry_ordinal, ids)
    expect:
      rows:
        - {order_entry_key: a, order_entry_tax_ordinal: 0, order_entry_tax_id: 20, _etl_row_ordinal: 0}
        - {order_entry_key: a, order_entry_tax_ordinal: 1, order_entry_tax_id: 10, _etl_row_ordinal: 1}
        - {order_entry_key: c, order_entry_tax_ordinal: 0, order_entry_tax_id: 30, _etl_row_ordinal: 2}

  - name: brink_a_void_is_one_row_and_year_one_is_null
    model: brink_sales2_order_entry_voids
    config: *on_duckdb
    given:
      - input: ref('base_brink__order_entries')
        format: sql
        rows: |
          select
              'acme' as company_id, 's1' as tenant_id, date '2025-11-01' as business_date,
              1 as order_id, 'k' as order_key, 0 as order_ordinal, 'b1' as _etl_batch_id,
              'fleet_s3_import' as _etl_source_type, timestamp '2025-11-02' as _etl_ingested_at,
              'f' as _etl_raw_s3_path, 'e' as order_entry_key, order_entry_ordinal, void_count,
              {'Void': {
                  'ApproverEmployeeId': 1, 'EmployeeId': 2, 'VoidReasonId': 3,
                  'Time': {'DateTime': cast(written as timestamp), 'OffsetMinutes': -300}
              }} as entry
          from (values (0, 1, '2024-10-06T23:59:59.9999999Z'), (1, 0, null), (2, 1, '0001-01-01T00:00:00Z'))
              as entries (order_entry_ordinal, void_count, written)
    expect:
      rows:
        - {order_entry_void_ordinal: 0, time: "2024-10-06 23:59:59.999999", time_offset_minutes: -300}
        - {order_entry_void_ordinal: 0, time: null, time_offset_minutes: null}

  - name: brink_a_token_never_reaches_staging
    model: brink_sales2_order_payment_additional_data
    config: *on_duckdb
    given:
      - input: ref('base_brink__order_payments')
        format: sql
        rows: |
          select
              'acme' as company_id, 's1' as tenant_id, date '2025-11-01' as business_date,
              1 as order_id, 'k' as order_key, 0 as order_ordinal, 'b1' as _etl_batch_id,
              'fleet_s3_import' as _etl_source_type, timestamp '2025-11-02' as _etl_ingested_at,
              'f' as _etl_raw_s3_path, 'p' as order_payment_key, 0 as order_payment_ordinal,
              {'AdditionalData': [
                  {'Name': 'Batch', 'Value': '007'}, {'Name': 'VaultTOKEN', 'Value': 'secret'}
              ]} as payment
    expect:
      rows:
        - {name: Batch, value: "007"}
        - {name: VaultTOKEN, value: null}
