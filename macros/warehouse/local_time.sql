{# A UTC timestamp on the store's clock; null when the store has no zone. #}
{% macro local_time(utc, zone) -%}
    {{ adapter.dispatch('local_time', 'brink')(utc, zone) }}
{%- endmacro %}

{% macro duckdb__local_time(utc, zone) -%}
    timezone({{ zone }}, timezone('UTC', {{ utc }}))
{%- endmacro %}

{% macro redshift__local_time(utc, zone) -%}
    case when {{ zone }} is not null then convert_timezone('UTC', coalesce({{ zone }}, 'UTC'), {{ utc }}) end
{%- endmacro %}
