# These run on DuckDB. On Redshift a unit test's session cannot read mixed-case members.
unit_tests:
  - name: brink_orders_are_keyed_and_their_lists_counted
    model: base_brink__orders
    config: &on_duckdb
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"
    overrides:
      macros:
        brink.is_pending_batch: "true"
        brink.every_value_casts: "true"
    given:
      - input: source('brink_landing', 'brink_getorders')
        format: sql
        rows: |
          select
              'acme' as company_id, 's1' as tenant_id, date '2025-11-01' as business_date,
              9007199254740993 as order_id, 0 as order_ordinal, 1 as load_seq, 'b1' as batch_id,
              'fleet_s3_import' as source_type, timestamp '2025-11-02' as landed_at, 'f' as raw_path,
              '{"Entries": [{"Id": 1}, {"Id": 2}], "Taxes": [], "Payments": null}'::json as payload,
              null::json as clean_payload
    expect:
      rows:
        - order_key: 468615fe1ed95c7c08408c1490a7dfd6
          order_id: 9007199254740993
          entry_count: 2
          tax_count: 0
          payment_count: 0
          deposit_count: 0

  - name: brink_modifiers_unnest_to_the_depth_limit
    model: base_brink__order_entry_modifiers
    config: *on_duckdb
    given:
      - input: ref('base_brink__order_entries')
        format: sql
        rows: |
          with
              level_9 as (select [true][1:0] as below),
              level_8 as (select [{'Modifiers': below, 'Taxes': [1], 'Promotions': [1][1:0]}] as below from level_9),
              level_7 as (select [{'Modifiers': below, 'Taxes': [1], 'Promotions': [1][1:0]}] as below from level_8),
              level_6 as (select [{'Modifiers': below, 'Taxes': [1], 'Promotions': [1][1:0]}] as below from level_7),
              level_5 as (select [{'Modifiers': below, 'Taxes': [1], 'Promotions': [1][1:0]}] as below from level_6),
              level_4 as (select [{'Modifiers': below, 'Taxes': [1], 'Promotions': [1][1:0]}] as below from level_5),
              level_3 as (select [{'Modifiers': below, 'Taxes': [1], 'Promotions': [1][1:0]}] as below from level_4),
              level_2 as (select [{'Modifiers': below, 'Taxes': [1], 'Promotions': [1][1:0]}] as below from level_3),
              level_1 as (select [{'Modifiers': below, 'Taxes': [1], 'Promotions': [1][1:0]}] as below from level_2)
          select
              'acme' as company_id, 's1' as tenant_id, date '2025-11-01' as business_date,
              1 as order_id, 'k' as order_key, 0 as order_ordinal, 1 as load_seq,
              'b1' as _etl_batch_id, 'fleet_s3_import' as _etl_source_type,
              timestamp '2025-11-02' as _etl_ingested_at, 'f' as _etl_raw_s3_path,
              'e' as order_entry_key, 0 as order_entry_ordinal, {'Modifiers': below} as entry
          from level_1
    expect:
      rows:
        - {modifier_depth: 1, order_entry_modifier_ordinal: 0, modifier_count: 1, tax_count: 1}
        - {modifier_depth: 2, order_entry_modifier_ordinal: 0, modifier_count: 1, tax_count: 1}
        - {modifier_depth: 3, order_entry_modifier_ordinal: 0, modifier_count: 1, tax_count: 1}
        - {modifier_depth: 4, order_entry_modifier_ordinal: 0, modifier_count: 1, tax_count: 1}
        - {modifier_depth: 5, order_entry_modifier_ordinal: 0, modifier_count: 1, tax_count: 1}
        - {modifier_depth: 6, order_entry_modifier_ordinal: 0, modifier_count: 1, tax_count: 1}
        - {modifier_depth: 7, order_entry_modifier_ordinal: 0, modifier_count: 1, tax_count: 1}
        - {modifier_depth: 8, order_entry_modifier_ordinal: 0, modifier_count: 0, tax_count: 1}
