{# The statements that take a landing schema from format 1 to format 2. Run them as one transaction. #}
{% macro upgrade_landing(schema, warehouse) %}
{% for table, columns in [
    ('brink_days', [
        'cause varchar(32)', 'rival_batch_id varchar(64)', 'decision varchar(16)',
        'refusal varchar(16384)', 'refused_files varchar(64)', 'answered_on date', 'change_seq bigint',
    ]),
    ('brink_batches', ['reader_signature varchar(64)', 'landing_mode varchar(16)', 'closed_count integer', 'change_seq bigint']),
    ('brink_files', ['sha256 varchar(64)', 'change_seq bigint']),
    ('brink_getorders', ['clean_payload ' ~ ('super' if warehouse == 'redshift' else 'json')]),
    ('brink_retention', ['change_seq bigint']),
    ('brink_state', ['dbt_project varchar(256)', 'dbt_fingerprint varchar(32)']),
    ('brink_tenants', ['closed_dates varchar(65535)', 'tenant_name varchar(256)', 'region varchar(256)']),
] %}
{% for column in columns %}
alter table {{ schema }}.{{ table }} add column {{ column }};
{% endfor %}
{% endfor %}

{{ brink.format_2_tables(schema, warehouse) }}

update {{ schema }}.brink_batches set closed_count = 0 where load_seq is not null;

update {{ schema }}.brink_batches set landing_mode = landed.landing_mode, closed_count = landed.closed_count
from (
    select batch_id, max(landing_mode) as landing_mode, count(case when is_closed then 1 end) as closed_count
    from {{ schema }}.brink_getorders
    group by batch_id
) as landed
where brink_batches.batch_id = landed.batch_id;

{# A day was restored if the last snapshot to land, retention's aside, is not the last one taken. #}
update {{ schema }}.brink_days set decision = 'restored'
from (
    select
        company_id,
        tenant_id,
        business_date,
        upstream_batch_id,
        row_number() over (partition by company_id, tenant_id, business_date order by load_seq desc) as age
    from {{ schema }}.brink_batches
    where load_seq is not null
        and upstream_batch_id not in (select files.batch_id from {{ schema }}.brink_files as files where files.retention = 'treated')
) as landed
where {{ brink.same_day('brink_days', 'landed') }} and landed.age = 1
    and brink_days.state = 'loaded' and brink_days.seen_batch_id <> landed.upstream_batch_id;

{# A refusal of one day moves from brink_problems to that day's row. #}
{% set refusals %}(
    select
        company_id,
        tenant_id,
        business_date,
        max(source_id) as source_id,
        max(source_format) as source_format,
        max(source_url) as source_url,
        max(case when not is_dismissed then message end) as refusal
    from {{ schema }}.brink_problems
    where tenant_id is not null and business_date is not null
    group by 1, 2, 3
) as refusals{% endset %}

insert into {{ schema }}.brink_days (
    company_id, tenant_id, business_date, source_id, source_format, source_url,
    state, seen_batch_id, snapshot_batch_id, revision
)
select
    refusals.company_id, refusals.tenant_id, refusals.business_date,
    refusals.source_id, refusals.source_format, refusals.source_url,
    case when refusals.refusal is null then 'withdrawn' else 'new' end, '', '', 1
from {{ refusals }}
left join {{ schema }}.brink_days as days on {{ brink.same_day('refusals', 'days') }}
where days.state is null;

update {{ schema }}.brink_days set refusal = refusals.refusal, refused_files = '*'
from {{ refusals }}
where {{ brink.same_day('brink_days', 'refusals') }}
    and (refusals.refusal is not null or brink_days.state = 'withdrawn' or brink_days.decision = 'restored');

delete from {{ schema }}.brink_problems where tenant_id is not null and business_date is not null;

{# The stored orders are guarded like new ones. #}
create temp table brink_stored as {{ brink.order_summaries(schema ~ '.brink_getorders', warehouse) }};

{{ brink.index_orders(schema, 'brink_stored', 'batches.is_current', 'is not null') }}

{# Format 1 let in copies and absent money. Those days keep their rows, and the next run judges them. #}
update {{ schema }}.brink_days set state = 'pending'
where state = 'loaded' and current_batch_id in (
    select batch_id from brink_stored where absent_member is not null
    union all
    select later.batch_id
    from {{ schema }}.brink_current_orders as later
    inner join {{ schema }}.brink_current_orders as earlier
        on {{ brink.same_order('later', 'earlier') }} and later.batch_id > earlier.batch_id
    where {{ brink.is_duplicate('later', 'earlier') }}
);

drop table brink_stored;

update {{ schema }}.brink_state set format_version = 2;
{% endmacro %}
