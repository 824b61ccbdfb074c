{#
    A query for the groups whose totals differ between two CTEs. Each has _etl_batch_id, the `keys`
    and the `figures`, at any grain. A group that one side lacks counts as zeros there.
#}
{% macro differing_totals(expected, found, keys, figures) %}

select _etl_batch_id, {{ keys | join(', ') }}{% for figure in figures %}, sum({{ figure }}) as {{ figure }}_difference{% endfor %}
from (
    {% for side, sign in ((found, ''), (expected, '-')) %}
    select _etl_batch_id, {{ keys | join(', ') }}{% for figure in figures %}, {{ sign }}coalesce({{ figure }}, 0) as {{ figure }}{% endfor %}
    from {{ side }}
    {{ 'union all' if loop.first }}
    {% endfor %}
) as sides
group by _etl_batch_id, {{ keys | join(', ') }}
having {% for figure in figures %}{{ 'or ' if not loop.first }}abs(sum({{ figure }})) > 0.0000005 {% endfor %}

{% endmacro %}
