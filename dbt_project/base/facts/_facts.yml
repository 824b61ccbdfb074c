models:
  - name: base_brink__order_facts
    description: >
      One row for each order of a batch, with its header amounts beside the sums of its children.
      Like the other facts, it holds both the published batch of a day and one that awaits its tests.
    data_tests:
      - brink.ties_to_ledger:
          name: base_brink__order_facts_tie_to_ledger
  - name: base_brink__item_facts
    description: One row for each menu item of a batch.
  - name: base_brink__tender_facts
    description: One row for each tender and payment date of a batch.
