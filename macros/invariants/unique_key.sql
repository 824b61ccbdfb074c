{# Keys that stand on more than one row. #}
{% test unique_key(model, key) %}

select {{ key }}, count(*) as row_count
from {{ model }}
where {{ brink.is_under_test() }}
group by {{ key }}
having count(*) > 1

{% endtest %}
