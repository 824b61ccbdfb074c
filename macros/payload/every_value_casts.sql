{#
    A condition that is true, or fails the build. Direct landing skips the reader, and
    json_transform would turn a value of the wrong type into null, so DuckDB checks those payloads
    here. On Redshift each cast raises its own error.
#}
{% macro every_value_casts(landed) -%}
    {{ adapter.dispatch('every_value_casts', 'brink')(landed) }}
{%- endmacro %}

{% macro redshift__every_value_casts(landed) -%}
    true
{%- endmacro %}

{% macro duckdb__every_value_casts(landed) -%}
    not exists (
        select 1
        from (
            select * from {{ landed }} as landed
            where landing_mode = 'direct' and {{ brink.is_pending() }} and {{ brink.is_pending_batch('landed.batch_id') }}
        ) as unchecked
        cross join json_tree(unchecked.payload) as node
        inner join (values {{ brink.shape_paths(brink.order_shape(depth=1), '$') | join(', ') }}) as expected (path, type)
            on expected.path = regexp_replace(
                regexp_replace(node.fullkey, '[0-9"]', '', 'g'),
                '(\.Modifiers\[\])+(\.Modifiers)', '\2'
            )
        where case
            when node.type = 'NULL' and expected.path not like '%]' then false
            when case expected.type
                when 'array' then node.type = 'ARRAY'
                when 'object' then node.type = 'OBJECT'
                when 'instant' then json_type(node.value, 'DateTime') = 'VARCHAR'
                when 'varchar' then node.type not in ('ARRAY', 'OBJECT')
                when 'boolean' then (node.value ->> '$') in ('true', 'false')
                when 'timestamp' then regexp_matches(node.value ->> '$', '{{ brink.wire_time_pattern() }}')
                    and try_cast(node.value ->> '$' as timestamp) is not null
                when 'decimal(18,6)' then try_cast(node.value ->> '$' as decimal(18, 6)) is not null
                when 'integer' then cast(try_cast(node.value ->> '$' as integer) as varchar) = (node.value ->> '$')
                when 'bigint' then cast(try_cast(node.value ->> '$' as bigint) as varchar) = (node.value ->> '$')
            end then false
            else error(
                unchecked.tenant_id || ' ' || unchecked.business_date || ', order ' || unchecked.order_id
                || ': ' || node.fullkey || ' does not cast to ' || expected.type
            )
        end
    )
{%- endmacro %}

{% macro shape_paths(shape, path) %}
    {% if shape is string %}
        {% do return(["('" ~ path ~ "', '" ~ shape ~ "')"] if not path.endswith(']') else []) %}
    {% elif shape is not mapping %}
        {% do return(["('" ~ path ~ "', 'array')"] + brink.shape_paths(shape[0], path ~ '[]')) %}
    {% endif %}
    {% set found = ["('" ~ path ~ "', '" ~ ('instant' if 'DateTime' in shape else 'object') ~ "')"] %}
    {% for name, child in shape.items() %}
        {% do found.extend(brink.shape_paths(child, path ~ '.' ~ name)) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
