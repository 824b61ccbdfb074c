{% set scope = brink.under_test() %}
{{ scope.cte }}

{{ brink.ties_to_ledger(scope, ref('base_brink__order_facts')) }}
