{#
    The one definition of the landing schema. dbt and the loader both render the macros of this
    folder, so they use plain Jinja and nothing from dbt's context. docs/ledger.md describes the tables.

    The caller makes the schema. brink_state comes last: once it has its row, everything else exists.
#}


{% macro landing_ddl(schema, warehouse, landing_id) %}
{% set redshift = warehouse == 'redshift' %}
{% set tenant_day %}
    company_id varchar(128) not null,
    tenant_id varchar(128) not null,
    business_date date not null
{%- endset %}

create table if not exists {{ schema }}.brink_getorders (
    load_seq bigint not null,
    batch_id varchar(64) not null,
    {{ tenant_day }},
    source_type varchar(32) not null,
    landing_mode varchar(16) not null,
    raw_path varchar(2048) not null,
    landed_at timestamp not null,
    order_ordinal integer not null,
    order_id bigint not null,
    is_closed boolean,
    net_sales decimal(18, 6),
    payload {{ 'super' if redshift else 'json' }} not null,
    clean_payload {{ 'super' if redshift else 'json' }}
) {{ 'distkey (order_id) sortkey (load_seq)' if redshift }};

create table if not exists {{ schema }}.brink_batches (
    batch_id varchar(64) not null,
    pipeline_stage varchar(16) not null,
    company_id varchar(128) not null,
    tenant_id varchar(128) not null,
    business_date date,
    source_id varchar(256) not null,
    source_type varchar(32) not null,
    status varchar(16) not null,
    checkpoint varchar(16) not null,
    is_current boolean not null,
    load_seq bigint,
    superseded_seq bigint,
    started_at timestamp not null,
    ended_at timestamp,
    trigger_type varchar(256) not null,
    requested_by varchar(256) not null,
    rerun_of_batch_id varchar(64),
    upstream_batch_id varchar(64),
    replaces_batch_id varchar(64),
    stream_name varchar(64) not null,
    operation_name varchar(64) not null,
    contract_group varchar(64) not null,
    parser_version integer not null,
    contract_version integer not null,
    order_count integer,
    net_sales decimal(38, 6),
    index_uri varchar(2048),
    summary varchar(1024),
    message varchar(16384),
    is_accounted boolean not null,
    export_status varchar(16),
    reader_signature varchar(64),
    landing_mode varchar(16),
    closed_count integer,
    change_seq bigint
) {{ 'diststyle all sortkey (business_date)' if redshift }};

create table if not exists {{ schema }}.brink_days (
    {{ tenant_day }},
    source_id varchar(256) not null,
    source_format varchar(8) not null,
    source_url varchar(2048) not null,
    state varchar(16) not null,
    message varchar(16384),
    seen_batch_id varchar(64) not null,
    snapshot_batch_id varchar(64) not null,
    current_batch_id varchar(64),
    last_batch_id varchar(64),
    reader_signature varchar(64),
    revision integer not null,
    cause varchar(32),
    rival_batch_id varchar(64),
    decision varchar(16),
    refusal varchar(16384),
    refused_files varchar(64),
    answered_on date,
    change_seq bigint
) {{ 'diststyle all sortkey (business_date)' if redshift }};

create table if not exists {{ schema }}.brink_files (
    batch_id varchar(64) not null,
    {{ tenant_day }},
    source_key varchar(4096) not null,
    source_uri varchar(8192) not null,
    etag varchar(256) not null,
    size_bytes bigint not null,
    last_modified timestamp not null,
    version_id varchar(1024),
    stamp varchar(128),
    snapshot_key varchar(2048) not null,
    snapshot_etag varchar(256) not null,
    retention varchar(16),
    sha256 varchar(64),
    change_seq bigint
) {{ 'sortkey (business_date)' if redshift }};

create table if not exists {{ schema }}.brink_file_results (
    batch_id varchar(64) not null,
    source_key varchar(4096) not null,
    orders_read integer,
    orders_loaded integer,
    orders_failed integer,
    orders_superseded integer,
    read_started_at timestamp not null,
    read_ended_at timestamp not null,
    failed_rows_key varchar(2048),
    reasons_key varchar(2048)
) {{ 'sortkey (batch_id)' if redshift }};

create table if not exists {{ schema }}.brink_batch_contracts (
    batch_id varchar(64) not null,
    contract_name varchar(128) not null,
    schema_version integer not null,
    row_count bigint not null,
    uri varchar(2048)
) {{ 'sortkey (batch_id)' if redshift }};

create table if not exists {{ schema }}.brink_unknown_members (
    batch_id varchar(64) not null,
    member_path varchar(1024) not null,
    occurrences bigint not null
);

create table if not exists {{ schema }}.brink_problems (
    company_id varchar(128) not null,
    source_id varchar(256) not null,
    source_format varchar(8) not null,
    source_url varchar(2048) not null,
    tenant_id varchar(128),
    business_date date,
    fingerprint varchar(64) not null,
    message varchar(16384) not null,
    is_dismissed boolean not null
);

create table if not exists {{ schema }}.brink_tenants (
    {{ brink.tenant_columns() }}
) {{ 'diststyle all' if redshift }};

create table if not exists {{ schema }}.brink_retention (
    company_id varchar(128) not null,
    cutoff_date date not null,
    applied_at timestamp not null,
    requested_by varchar(256) not null,
    change_seq bigint
);

{{ brink.format_2_tables(schema, warehouse) }}

create table if not exists {{ schema }}.brink_state (
    format_version integer not null,
    landing_id varchar(64) not null,
    staging_schema varchar(128) not null,
    load_seq bigint not null,
    built_seq bigint not null,
    tested_seq bigint not null,
    dbt_project varchar(256),
    dbt_fingerprint varchar(32)
) {{ 'diststyle all' if redshift }};

insert into {{ schema }}.brink_state (format_version, landing_id, staging_schema, load_seq, built_seq, tested_seq)
select 2, '{{ landing_id }}', 'staging', 0, -1, -1
where not exists (select 1 from {{ schema }}.brink_state);
{% endmacro %}

{% macro format_2_tables(schema, warehouse) %}
create table if not exists {{ schema }}.brink_lock (unused integer);

create table if not exists {{ schema }}.brink_current_orders (
    batch_id varchar(64) not null,
    company_id varchar(128) not null,
    tenant_id varchar(128) not null,
    business_date date not null,
    order_id bigint not null,
    opened_key varchar(64) not null,
    modified varchar(32) not null,
    is_closed boolean,
    net_sales decimal(18, 6)
) {{ 'distkey (order_id) sortkey (opened_key)' if warehouse == 'redshift' }};

create table if not exists {{ schema }}.brink_workspaces (
    company_id varchar(128) not null,
    pair_id varchar(64) not null,
    workspace_url varchar(2048) not null,
    change_seq bigint not null,
    recorded_seq bigint not null,
    is_recovering boolean not null
) {{ 'diststyle all' if warehouse == 'redshift' }};

create table if not exists {{ schema }}.brink_moves (
    order_id bigint not null,
    earlier_batch_id varchar(64) not null,
    later_batch_id varchar(64) not null
) {{ 'diststyle all' if warehouse == 'redshift' }};

create table if not exists {{ schema }}.brink_names (
    company_id varchar(128) not null,
    tenant_id varchar(128),
    kind varchar(16) not null,
    id bigint not null,
    origin varchar(8) not null,
    name varchar(1024),
    category varchar(1024),
    is_hashed boolean
) {{ 'diststyle all' if warehouse == 'redshift' }};
{% endmacro %}

{% macro tenant_columns() -%}
    company_id varchar(128) not null,
    tenant_id varchar(128) not null,
    time_zone varchar(64),
    opened date,
    closed date,
    closed_dates varchar(65535),
    tenant_name varchar(256),
    region varchar(256)
{%- endmacro %}
