models:
  - name: base_brink__order_facts
    description: >
      One row for each order of a batch, with its header amounts beside the sums of its children.
      Like the other facts, it holds both the published batch of a day and one that awaits its tests.
  - name: base_brink__line_facts
    description: One row for each live menu line of a closed order, with its modifiers' sales.
  - name: base_brink__payment_facts
    description: One row for each payment that was not deleted.
  - name: base_brink__amount_facts
    description: One row for each tax, discount, promotion, surcharge and voided line of a closed order.
