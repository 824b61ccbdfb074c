models:
  - name: base_brink__published_batches
    description: One row for each batch that was current when a build last passed all its tests.
  - name: base_brink__published_moves
    description: One row for each pair of published batches that have two versions of one order.
  - name: base_brink__names
    description: One row for each store, kind and id that has a name, from the names file or else the API.
