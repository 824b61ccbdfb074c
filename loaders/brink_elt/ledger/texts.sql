{#
    The staged texts that could hold card data, as (batch_id, member, text). `members` maps each
    member's path to its steps, such as ['Entries', '*', 'Note']. Card data needs a digit or a label,
    so a text with neither is left out, unless it is `pair_name`, which labels another member.
#}
{% macro staged_texts(members, pair_name, warehouse) %}
select distinct batch_id, member, found_text
from (
    {% for member, steps in members.items() %}
    {% if warehouse == 'duckdb' %}
    select
        batch_id,
        '{{ member }}' as member,
        unnest({{ '[' if '*' not in steps }}payload ->> '$."{{ steps | join('"."') | replace('"."*"."', '"[*]."') }}"'{{ ']' if '*' not in steps }}) as found_text
    from brink_incoming
    {% else %}
    {% set walk = namespace(value='orders.payload', tables='brink_incoming as orders') %}
    {% for step in steps %}
        {% if step == '*' %}
            {% set walk.tables = walk.tables ~ ', ' ~ walk.value ~ ' as item_' ~ loop.index ~ ' at place_' ~ loop.index %}
            {% set walk.value = 'item_' ~ loop.index %}
        {% else %}
            {% set walk.value = walk.value ~ '."' ~ step ~ '"' %}
        {% endif %}
    {% endfor %}
    select
        orders.batch_id,
        cast('{{ member }}' as varchar(128)) as member,
        coalesce(cast({{ walk.value }} as varchar(65535)), cast(cast({{ walk.value }} as decimal(19, 0)) as varchar)) as found_text
    from {{ walk.tables }}
    {% endif %}
    {{ 'union all' if not loop.last }}
    {% endfor %}
) as texts
where length(found_text) > 0
    and (member = '{{ pair_name }}' or length(regexp_replace(found_text, '[0-9:=>]', '')) < length(found_text))
{% endmacro %}
