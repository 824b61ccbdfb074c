{{ config(severity='warn') }}

{% set scope = brink.under_test() %}
{{ scope.cte }}

select * from {{ ref('brink_reconciliation') }}
where {{ scope.rows }}
