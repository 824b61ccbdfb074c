with surcharges as (

    select * from {{ ref('base_brink__order_surcharges') }}
    where {{ brink.is_pending() }}

),

typed as (

    select
        surcharges.company_id,
        surcharges.tenant_id,
        surcharges.business_date,
        surcharges.order_id,
        surcharges.order_key,
        surcharges.order_surcharge_key,
        surcharges.order_surcharge_ordinal,

        {{ brink.as_integer('surcharges.surcharge.Id') }} as order_surcharge_id,
        {{ brink.as_decimal('surcharges.surcharge.Amount') }} as amount,
        {{ brink.as_integer('surcharges.surcharge.ApproverEmployeeId') }} as approver_employee_id,
        {{ brink.as_integer('surcharges.surcharge.EmployeeId') }} as employee_id,
        {{ brink.as_boolean('surcharges.surcharge.IsSystemApplied') }} as is_system_applied,
        {{ brink.as_text('surcharges.surcharge.Name') }} as name,
        {{ brink.as_integer('surcharges.surcharge.SurchargeId') }} as surcharge_id,

        {{ brink.envelope(
            'surcharges',
            document_order='surcharges.order_ordinal, surcharges.order_surcharge_ordinal'
        ) }}

    from surcharges

)

select * from typed
