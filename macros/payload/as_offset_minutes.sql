{# The offset of a DateTimeOffset; null when its time is unset. #}
{% macro as_offset_minutes(path) -%}
    {{ brink.as_integer(path ~ '.OffsetMinutes') }} + case when {{ brink.as_instant(path) }} is not null then 0 end
{%- endmacro %}
