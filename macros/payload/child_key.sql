{# A hash of the parent's key, the kind of child and its ordinal. Both warehouses give the same. #}
{% macro child_key(parent_key, item, ordinal=none) -%}
    {%- set ordinal = item ~ '_index' if ordinal is none else ordinal -%}
    cast(md5({{ parent_key }} || '|{{ item }}|' || cast({{ ordinal }} as varchar)) as varchar(32))
{%- endmacro %}
