{# True for an entry that counts as a sale. The three flags are independent, and null on a gift card. #}
{% macro is_live_line() -%}
    not (coalesce(is_voided, false) or coalesce(is_deleted, false) or coalesce(is_cleared, false))
{%- endmacro %}
