{# A path such as entries.entry.Taxes as SQL. Wire members are quoted, so that they keep their case. #}
{% macro member(path) -%}
    {%- for part in path.split('.') -%}
        {{ '.' if not loop.first }}{{ part if part[0].islower() else '"' ~ part ~ '"' }}
    {%- endfor -%}
{%- endmacro %}
