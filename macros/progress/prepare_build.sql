{# on-run-start: refuse bad settings, create the bookkeeping that is missing, and sign in to it. #}
{% macro prepare_build() %}
    {% if execute %}
        {% set landing = graph.sources['source.brink.brink_landing.brink_getorders'] %}
        {% set root = graph.nodes['model.brink.base_brink__orders'] %}
        {% do brink.require_transactions() %}
        {% do brink.require_model_settings() %}
        {% do brink.require_distinct_database([landing, root, graph.nodes['model.brink.brink_orders']]) %}
        {% do brink.prepare_landing(landing) %}

        {% if brink.is_involved() %}
            {% do brink.prepare_progress(root) %}
            {% do brink.begin_with([brink.progress_table('brink_progress_lock')]) %}
            {% call statement('sign_in', auto_begin=false) %}
                {# Load numbers start again in a new landing schema, so progress made on another means nothing. #}
                {% for name in ('brink_progress', 'brink_published') %}
                    delete from {{ brink.progress_table(name) }}
                    where landing_id not in (select ledger.landing_id from {{ brink.landing_table('brink_state') }} as ledger);
                {% endfor %}
                {{ brink.borrow_progress(root) }}
                update {{ brink.progress_table() }} set seen_by = {{ brink.also_seen() }} where generation > 0;
            {% endcall %}
            {# For `dbt retry`, which may start below the gate. #}
            {% do brink.publish_early(after_table_tests=false) %}
            {% do run_query('commit') %}
        {% endif %}
    {% endif %}
{% endmacro %}

{# False when the invocation neither builds nor tests anything of the package's. #}
{% macro is_involved() %}
    {% set touched = [] %}
    {% for unique_id in selected_resources if unique_id in graph.nodes %}
        {% do touched.extend([unique_id] + (graph.nodes[unique_id].depends_on.nodes if unique_id.startswith('test.') else [])) %}
    {% endfor %}
    {% do return(brink.is_retry() or 'model.brink.' in touched | join(' ') or 'test.brink.' in touched | join(' ')) %}
{% endmacro %}

{# A developer's target must leave the upgrade of production's landing schema to the loader. #}
{% macro prepare_landing(landing) %}
    {% set state = brink.landing_table('brink_state') %}
    {% set exists = adapter.get_relation(landing.database, landing.schema, 'brink_state') %}
    {% set version = run_query('select format_version from ' ~ state)[0][0] if exists else 0 %}
    {% if version == 0 %}
        {% set ddl = brink.create_schema_of(landing) ~ brink.landing_ddl(brink.schema_name(landing), target.type, invocation_id) %}
        {% do brink.begin_with([]) %}
        {% do run_query(ddl ~ 'commit;') %}
    {% elif version > 2 %}
        {% do exceptions.raise_compiler_error(state ~ ' was written by a later brink-elt. Upgrade the brink package.') %}
    {% elif version < 2 and not brink.builds_the_loaders_tables() %}
        {% do exceptions.raise_compiler_error(
            state ~ ' was written by an earlier brink-elt. Upgrade the loader, and run `brink-elt status`.'
        ) %}
    {% elif version < 2 %}
        {% do brink.begin_with([state]) %}
        {% do run_query(brink.read_super_by_case() ~ brink.upgrade_landing(brink.schema_name(landing), target.type) ~ 'commit;') %}
    {% endif %}
{% endmacro %}

{# Format 1's progress goes, so its tables are filled once more. What it published stays published. #}
{% macro prepare_progress(root) %}
    {% set found = [] %}
    {% for name in ('brink_progress', 'brink_progress_lock', 'brink_published', 'brink_passed_tests')
        if adapter.get_relation(root.database, root.schema, name) %}
        {% do found.append(name) %}
    {% endfor %}
    {% if found != ['brink_progress', 'brink_progress_lock', 'brink_published'] %}
        {% set progress, published = brink.progress_table(), brink.progress_table('brink_published') %}
        {% set schema = brink.create_schema_of(root) %}
        {% do brink.begin_with([]) %}
        {% call statement('create', auto_begin=false) %}
            {{ schema }}
            {% if 'brink_passed_tests' in found %}
                drop table {{ brink.progress_table('brink_passed_tests') }};
                drop table if exists {{ progress }};
            {% endif %}
            create table if not exists {{ published }} (landing_id varchar(64) not null, load_seq bigint not null);
            create table if not exists {{ progress }} ({{ brink.progress_columns() }});
            create table if not exists {{ brink.progress_table('brink_progress_lock') }} (unused integer);
            insert into {{ progress }}
            select 'tested' as node, landing_id, load_seq, load_seq as cleared_seq, 0 as generation, 0 as basis, '' as definition, '' as seen_by
            from {{ published }}
            where not exists (select 1 from {{ progress }});
            commit;
        {% endcall %}
    {% endif %}
{% endmacro %}

{# Under `--defer` some models are another target's tables, so their progress is that target's. #}
{% macro borrow_progress(root) %}
    {% set names = brink.progress_names(brink.own_models(), only_deferred=true) %}
    {% set other = root.get('defer_relation') %}
    {% if names and other and (other.database, other.schema) != (root.database, root.schema) %}
        delete from {{ brink.progress_table() }} where node in {{ brink.texts(names) }};
        insert into {{ brink.progress_table() }}
        select * from {{ api.Relation.create(other.database, other.schema, 'brink_progress') }} where node in {{ brink.texts(names) }};
    {% endif %}
{% endmacro %}

{# "If not exists" needs the right to create schemas, even when this one is there. #}
{% macro create_schema_of(node) -%}
    {%- if target.type == 'duckdb' or node.schema not in list_schemas(node.database).columns[0].values() -%}
        create schema if not exists {{ brink.schema_name(node) }};
    {%- endif -%}
{%- endmacro %}

{# In a DuckDB file named like a schema, the name alone is ambiguous. Redshift's DDL takes no database. #}
{% macro schema_name(node) -%}
    {{ adapter.quote(node.database) ~ '.' if target.type == 'duckdb' }}{{ adapter.quote(node.schema) }}
{%- endmacro %}
