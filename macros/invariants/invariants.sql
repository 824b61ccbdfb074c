{#
    Every invariant of one table, in one query, since each test costs Redshift a connection. A row
    names its `invariant`, its batch and the `offender`, which is a key or the batch again.

    `row` is the kind of row, which names its key and its ordinal. Its list was `length` items long
    in `lengths`, a base model with a row for each `parent_key`. Orders have no such parent: the
    ledger has their count. `nested` is the base model of a table whose rows hold rows of their own kind.
#}
{% test invariants(model, row, parent=none, parent_key=none, lengths=none, length=none, nested=none) %}

{% set key, ordinal, scope = row ~ '_key', row ~ '_ordinal', brink.under_test() %}
{% set checks = {
    'unique_key': brink.unique_key(scope, model, key),
    'gapless_row_ordinals': brink.gapless_row_ordinals(scope, model),
    'only_current_batches': brink.only_current_batches(scope, model),
} %}
{% if parent %}
    {% do checks.update({
        'has_parent': brink.has_parent(scope, model, parent_key, parent, parent_key),
        'complete_ordinals': brink.complete_ordinals(
            scope, model, ordinal, parent_key, lengths, parent_key, length, 'parent_modifier_key is null' if nested else 'true'
        ),
    }) %}
{% else %}
    {% do checks.update({
        'complete_ordinals': brink.complete_ordinals(scope, model, ordinal, '_etl_batch_id', 'batches_under_test', '_etl_batch_id', 'order_count'),
        'tie_to_ledger': brink.ties_to_ledger(scope, model),
    }) %}
{% endif %}
{% if nested %}
    {% do checks.update({
        'nested_has_parent': brink.has_parent(scope, model, 'parent_modifier_key', model, key),
        'nested_complete_ordinals': brink.complete_ordinals(
            scope, model, ordinal, 'parent_modifier_key', nested, key, length, 'parent_modifier_key is not null'
        ),
    }) %}
{% endif %}

{{ scope.cte }}

{% for invariant, query in checks.items() %}
select cast('{{ invariant }}' as varchar(32)) as invariant, _etl_batch_id, cast(offender as varchar(64)) as offender
from ({{ query }}) as {{ invariant }}
{{ 'union all' if not loop.last }}
{% endfor %}

{% endtest %}

{# dbt reports only a count, so on-run-end asks a failed test which invariants it found broken. #}
{% macro explain_failure(result) %}
    {% if 'macro.brink.test_invariants' in result.node.depends_on.macros %}
        {% set table = graph.nodes[result.node.attached_node] %}
        {% for invariant, count, offender in run_query(
            'select invariant, count(*) as failures, min(offender) as offender from ('
            ~ result.node.compiled_code ~ ') as failures group by invariant order by invariant'
        ) %}
            {% do log(
                table.schema ~ '.' ~ table.alias ~ ' breaks ' ~ invariant ~ ' in ' ~ count ~ ' places, such as ' ~ offender ~ '.', info=true
            ) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
