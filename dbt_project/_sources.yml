sources:
  - name: brink_landing
    description: What the loader writes. dbt creates these tables when no load has run yet.
    schema: "{{ var('brink_landing_schema', 'landing') }}"
    tables:
      - name: brink_getorders
        description: One row for each order of every batch, with its lineage and payload. Append-only.
        config:
          loaded_at_field: landed_at
          freshness:
            warn_after: {count: 30, period: hour}
            error_after: {count: 54, period: hour}
      - name: brink_batches
        description: One row for each batch of either stage.
      - name: brink_days
        description: One row for each tenant-day, with its state and its current batch.
      - name: brink_moves
        description: One row for each pair of batches that had two versions of one order, on two dates.
      - name: brink_names
        description: One row for each id that the API's lookups or the names file gave a name.
      - name: brink_problems
        description: Errors that the last listing or copy met.
      - name: brink_tenants
        description: One row for each store, with its name, region, time zone and opening dates from the settings.
      - name: brink_unknown_members
        description: One row for each member outside the field catalog that a batch held.
