{#
    Statements that add the orders of the chosen batches to brink_current_orders, and note each one
    that is also on another date of its store. `summaries` is a table made by order_summaries, and
    `chosen` a condition on `batches`. `span` is a range that holds their opened_keys.
#}
{% macro index_orders(schema, summaries, chosen, span) %}
insert into {{ schema }}.brink_current_orders (
    batch_id, company_id, tenant_id, business_date, order_id, opened_key, modified, is_closed, net_sales
)
select
    batches.batch_id, batches.company_id, batches.tenant_id, batches.business_date,
    orders.order_id, orders.opened_key, orders.modified, orders.is_closed, orders.net_sales
from {{ summaries }} as orders
inner join {{ schema }}.brink_batches as batches on orders.batch_id = batches.batch_id
where {{ chosen }};

insert into {{ schema }}.brink_moves (order_id, earlier_batch_id, later_batch_id)
select earlier.order_id, earlier.batch_id as earlier_batch_id, later.batch_id as later_batch_id
from {{ schema }}.brink_current_orders as earlier
inner join {{ schema }}.brink_current_orders as later
    on {{ brink.same_order('earlier', 'later') }} and {{ brink.same_store('earlier', 'later') }}
    and earlier.modified < later.modified
where earlier.opened_key {{ span }} and later.opened_key {{ span }} and (
    {% for side in ('earlier', 'later') %}
    {{ 'or' if not loop.first }} {{ side }}.batch_id in (
        select batches.batch_id from {{ schema }}.brink_batches as batches where {{ chosen }}
    )
    {% endfor %}
);
{% endmacro %}

{% macro same_order(one, other) -%}
    {{ one }}.order_id = {{ other }}.order_id and {{ one }}.opened_key = {{ other }}.opened_key
{%- endmacro %}

{% macro same_store(one, other) -%}
    {{ one }}.company_id = {{ other }}.company_id and {{ one }}.tenant_id = {{ other }}.tenant_id
{%- endmacro %}

{% macro same_day(one, other) -%}
    {{ brink.same_store(one, other) }} and {{ one }}.business_date = {{ other }}.business_date
{%- endmacro %}

{# For two rows of the same order: it has not moved, so it would count twice. #}
{% macro is_duplicate(one, other) -%}
    {{ one }}.batch_id <> {{ other }}.batch_id
    and ({{ one }}.modified = {{ other }}.modified or not ({{ brink.same_store(one, other) }}))
{%- endmacro %}
