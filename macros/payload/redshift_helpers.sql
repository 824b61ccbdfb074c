{#
    A cast from SUPER turns a bad value into null. A cast from varchar raises an error, so every
    Redshift scalar goes through its text.
#}
{% macro super_text(value) -%}
    case {{ brink.super_type(value) }}
        when 'null' then null
        when 'string' then cast({{ value }} as varchar(65535))
        else json_serialize({{ value }})
    end
{%- endmacro %}

{% macro super_type(value) -%}
    coalesce(json_typeof({{ value }}), 'null')
{%- endmacro %}

{#
    Text that fails a cast to a number. Redshift may run a branch's cast on rows that the branch does
    not select, so every branch gives text, and one cast goes around the whole CASE.
#}
{% macro super_refusal(value, expected) -%}
    'expected {{ expected }}, found ' || json_typeof({{ value }})
{%- endmacro %}

{# Redshift would round a seventh digit and ignore an offset, so the text is checked and cut first. #}
{% macro text_to_timestamp(text) -%}
    cast(case
        when left({{ text }}, 4) = '0001' then null
        when {{ text }} ~ '{{ brink.wire_time_pattern() }}'
            then replace(left(rtrim({{ text }}, 'Z'), 26), 'T', ' ')
        else 'not a UTC time in wire form: ' || {{ text }}
    end as timestamp)
{%- endmacro %}

{% macro wire_time_pattern() -%}
    ^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?Z?)?$
{%- endmacro %}
