-- `brink-elt status` shows the same standings, so their SQL is in macros/landing/.
-- depends_on: {{ source('brink_landing', 'brink_batches') }}
-- depends_on: {{ source('brink_landing', 'brink_problems') }}
-- depends_on: {{ source('brink_landing', 'brink_days') }}
{{ brink.day_standings(brink.landing_schema(), source('brink_landing', 'brink_tenants').render()) }}

select * from standings
