with orders as (

    select * from {{ ref('base_brink__orders') }}
    where {{ brink.is_pending() }}

),

typed as (

    select
        orders.company_id,
        orders.tenant_id,
        orders.business_date,
        orders.order_id,
        orders.order_key,
        orders.order_ordinal,

        {{ brink.as_date('orders.document.BusinessDate') }} as order_business_date,
        {{ brink.as_instant('orders.document.ClosedTime') }} as closed_time,
        {{ brink.as_offset_minutes('orders.document.ClosedTime') }} as closed_time_offset_minutes,
        {{ brink.as_integer('orders.document.Count') }} as count,
        {{ brink.as_text('orders.document.CustomerId') }} as customer_id,
        {{ brink.as_text('orders.document.CustomerMaskedAccountNumber') }} as customer_masked_account_number,
        {{ brink.as_integer('orders.document.DestinationId') }} as destination_id,
        {{ brink.as_decimal('orders.document.DisplaySubtotal') }} as display_subtotal,
        {{ brink.as_decimal('orders.document.DisplayTax') }} as display_tax,
        {{ brink.as_integer('orders.document.EmployeeId') }} as employee_id,
        {{ brink.as_instant('orders.document.FirstSendTime') }} as first_send_time,
        {{ brink.as_offset_minutes('orders.document.FirstSendTime') }} as first_send_time_offset_minutes,
        {{ brink.as_decimal('orders.document.GrossSales') }} as gross_sales,
        {{ brink.as_integer('orders.document.GuestCount') }} as guest_count,
        {{ brink.as_decimal('orders.document.GuestCountFractional') }} as guest_count_fractional,
        {{ brink.as_text('orders.document.IdEncoded') }} as id_encoded,
        {{ brink.as_integer('orders.document.IdNoLocation') }} as id_no_location,
        {{ brink.as_boolean('orders.document.IsClosed') }} as is_closed,
        {{ brink.as_boolean('orders.document.IsFutureOrder') }} as is_future_order,
        {{ brink.as_boolean('orders.document.IsRefund') }} as is_refund,
        {{ brink.as_boolean('orders.document.IsTaxExempt') }} as is_tax_exempt,
        {{ brink.as_instant('orders.document.ModifiedTime') }} as modified_time,
        {{ brink.as_offset_minutes('orders.document.ModifiedTime') }} as modified_time_offset_minutes,
        {{ brink.as_text('orders.document.Name') }} as name,
        {{ brink.as_decimal('orders.document.NetSales') }} as net_sales,
        {{ brink.as_integer('orders.document.Number') }} as number,
        {{ brink.as_instant('orders.document.OpenedTime') }} as opened_time,
        {{ brink.as_offset_minutes('orders.document.OpenedTime') }} as opened_time_offset_minutes,
        {{ brink.as_text('orders.document.OrderAdditionalDetails') }} as order_additional_details,
        {{ brink.as_timestamp('orders.document.PickupTime') }} as pickup_time,
        {{ brink.as_integer('orders.document.RefundReasonId') }} as refund_reason_id,
        {{ brink.as_decimal('orders.document.Rounding') }} as rounding,
        {{ brink.as_integer('orders.document.SectionId') }} as section_id,
        {{ brink.as_decimal('orders.document.Subtotal') }} as subtotal,
        {{ brink.as_decimal('orders.document.Tax') }} as tax,
        {{ brink.as_text('orders.document.TaxExemptId') }} as tax_exempt_id,
        {{ brink.as_integer('orders.document.TerminalId') }} as terminal_id,
        {{ brink.as_integer('orders.document.TillNumber') }} as till_number,
        {{ brink.as_decimal('orders.document.Total') }} as total,

        {{ brink.envelope('orders', document_order='orders.order_ordinal') }}

    from orders

)

select * from typed
