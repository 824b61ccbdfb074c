name: brink
version: 0.2.0
config-version: 2
require-dbt-version: ">=1.11.0"
profile: brink

model-paths: [dbt_project]
macro-paths: [macros]
seed-paths: [seeds]
test-paths: [tests/dbt]
clean-targets: [target, dbt_packages]

flags:
  send_anonymous_usage_stats: false

on-run-start:
  - "{{ brink.prepare_build() }}"

on-run-end:
  - "{{ brink.record_build(results) }}"

models:
  brink:
    +tags: [nightly]
    base:
      +schema: "{{ var('brink_base_schema', 'brink_base') }}"
      +materialized: brink_incremental
      +dist: order_key
      +sort: [load_seq]
      facts:
        +meta: {keeps_published_rows: true}
        +dist: auto
        +sort: [business_date, tenant_id]
      views:
        +materialized: view
        +bind: false
    staging:
      +schema: "{{ var('brink_staging_schema', 'staging') }}"
      +materialized: brink_incremental
      +contract:
        enforced: true
      +dist: order_key
      +sort: [business_date, tenant_id]
    presentation:
      +schema: "{{ var('brink_presentation_schema', 'presentation') }}"
      +materialized: view
      +bind: false
      +grants: >-
        {{ ({'select': env_var('BRINK_ELT_REDSHIFT_READERS').split(',') | map('trim') | list}
        if env_var('BRINK_ELT_REDSHIFT_READERS', '') else {}) | as_native }}
    audit:
      +schema: "{{ var('brink_audit_schema', 'audit') }}"
      +materialized: view
      +bind: false

seeds:
  brink:
    +schema: "{{ var('brink_base_schema', 'brink_base') }}"
    +tags: [nightly]
