{# The offset of a DateTimeOffset; null when its time is unset. #}
{% macro as_offset_minutes(path) -%}
    case when {{ brink.as_instant(path) }} is not null
        then {{ brink.as_integer(path ~ '.OffsetMinutes') }}
    end
{%- endmacro %}
