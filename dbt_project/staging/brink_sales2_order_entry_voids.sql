with entries as (

    select * from {{ ref('base_brink__order_entries') }}
    where {{ brink.is_pending() }} and void_count = 1

),

voids as (

    select
        entries.company_id,
        entries.tenant_id,
        entries.business_date,
        entries.order_id,
        entries.order_key,
        entries.order_entry_key,
        {{ brink.child_key('entries.order_entry_key', 'void', ordinal=0) }} as order_entry_void_key,
        0 as order_entry_void_ordinal,

        {{ brink.as_integer('entries.entry.Void.ApproverEmployeeId') }} as approver_employee_id,
        {{ brink.as_integer('entries.entry.Void.EmployeeId') }} as employee_id,
        {{ brink.as_instant('entries.entry.Void.Time') }} as time,
        {{ brink.as_offset_minutes('entries.entry.Void.Time') }} as time_offset_minutes,
        {{ brink.as_integer('entries.entry.Void.VoidReasonId') }} as void_reason_id,

        {{ brink.envelope('entries', document_order='entries.order_ordinal, entries.order_entry_ordinal') }}

    from entries

)

select * from voids
