{# Joins for the presentation views. Each finds one row or none, so none adds or drops a row. #}

{# Gives `stores.tenant_name`, `stores.region` and `stores.time_zone`. #}
{% macro left_join_store(rows) -%}
    left join {{ source('brink_landing', 'brink_tenants').render() }} as stores on {{ brink.same_store(rows, 'stores') }}
{%- endmacro %}

{# Gives `<kind>.name` and `<kind>.category` for the column `<kind>_id` of `rows`. #}
{% macro left_join_name(rows, kind) -%}
    left join {{ ref('base_brink__names').render() }} as {{ kind }}
        on {{ brink.same_store(rows, kind) }} and {{ kind }}.kind = '{{ kind }}' and {{ rows }}.{{ kind }}_id = {{ kind }}.id
{%- endmacro %}
