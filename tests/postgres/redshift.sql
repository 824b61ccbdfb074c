-- What the product and dbt-redshift expect of Redshift, made once in each database.
create domain super as jsonb;

create function json_typeof(value jsonb) returns text immutable return jsonb_typeof(value);

create function rs_json_serialize(value jsonb) returns text immutable return value::text;

create function json_size(value jsonb) returns integer immutable return length(value::text);

create function is_bigint(value jsonb) returns boolean immutable return value::text ~ '^-?[0-9]{1,19}$';

create function get_array_length(value jsonb) returns integer immutable
return case when jsonb_typeof(value) = 'array' then jsonb_array_length(value) end;

create function rs_each(list jsonb) returns table (item jsonb, place bigint) immutable language sql rows 2 as $$
    select item, place - 1
    from jsonb_array_elements(case when jsonb_typeof(list) = 'array' then list end) with ordinality as items (item, place)
$$;

create function rs_regexp_replace(value text, pattern text, replacement text) returns text immutable
return regexp_replace(value, pattern, replacement, 'g');

create function getdate() returns timestamp return timezone('UTC', now());

create function convert_timezone(source text, zone text, moment timestamp) returns timestamp immutable
return timezone(zone, timezone(source, moment));
