{# A hash of the parent's key, the kind of child and its ordinal. Both warehouses give the same. #}
{% macro child_key(parent_key, item, ordinal=none) -%}
    {%- set ordinal = item ~ '_index' if ordinal is none else ordinal -%}
    md5({{ parent_key }} || '|{{ item }}|' || cast({{ ordinal }} as varchar))
{%- endmacro %}
