models:
  - name: base_brink__orders
    description: >
      One row for each current order, with its payload parsed once and the length of each list.
      This is the only model that reads landing, so it fixes the batches of a build.
  - name: base_brink__order_entries
    description: One row for each line of a current order, with the length of each of its lists.
  - name: base_brink__order_entry_modifiers
    description: >
      One row for each modifier at any depth, with the length of each of its lists.
      `modifier_path` sorts a line's modifiers by where they start in the document, and
      `closing_path` by where they end, which is where the wire puts their taxes and promotions.
  - name: base_brink__order_payments
    description: One row for each payment of a current order, with the length of each of its lists.
  - name: base_brink__published
    description: One row, with the number of the load that presentation shows.
  - name: base_brink__order_surcharges
    description: One row for each fee of a current order, with the number of its taxes.
