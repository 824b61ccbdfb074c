with payments as (

    select * from {{ ref('base_brink__order_payments') }}
    where {{ brink.is_pending() }}

),

typed as (

    select
        payments.company_id,
        payments.tenant_id,
        payments.business_date,
        payments.order_id,
        payments.order_key,
        payments.order_payment_key,
        payments.order_payment_ordinal,

        {{ brink.as_integer('payments.payment.Id') }} as order_payment_id,
        {{ brink.as_decimal('payments.payment.Amount') }} as amount,
        {{ brink.as_date('payments.payment.BusinessDate') }} as payment_business_date,
        {{ brink.as_text('payments.payment.CardHolderName') }} as card_holder_name,
        {{ brink.as_last_four('payments.payment.CardNumber') }} as card_number,
        {{ brink.as_decimal('payments.payment.Change') }} as change,
        {{ brink.as_integer('payments.payment.EmployeeId') }} as employee_id,
        {{ brink.as_boolean('payments.payment.IsDeleted') }} as is_deleted,
        {{ brink.as_integer('payments.payment.MerchantAccountType') }} as merchant_account_type,
        {{ brink.as_integer('payments.payment.TenderId') }} as tender_id,
        {{ brink.as_integer('payments.payment.TillNumber') }} as till_number,
        {{ brink.as_decimal('payments.payment.TipAmount') }} as tip_amount,
        {{ brink.as_text('payments.payment.CreditCardTransactionInformation.AuthorizationCode') }} as authorization_code,
        {{ brink.as_text('payments.payment.CreditCardTransactionInformation.ClientTransactionIdentifier') }} as client_transaction_identifier,
        {{ brink.as_text('payments.payment.CreditCardTransactionInformation.Result') }} as transaction_result,

        {{ brink.envelope(
            'payments',
            document_order='payments.order_ordinal, payments.order_payment_ordinal'
        ) }}

    from payments

)

select * from typed
