{# on-run-start: refuse settings that break replacement, and create the bookkeeping that is missing. #}
{% macro prepare_build() %}
    {% if execute %}
        {% do brink.require_transactions() %}
        {% do brink.require_model_settings() %}
        {% set landing = graph.sources['source.brink.brink_landing.brink_getorders'] %}
        {% set root = graph.nodes['model.brink.base_brink__orders'] %}
        {% set state = brink.landing_table('brink_state') %}
        {% do brink.require_distinct_database([landing, root, graph.nodes['model.brink.brink_orders']]) %}

        {% if adapter.get_relation(landing.database, landing.schema, 'brink_state') is none %}
            begin;
            create schema if not exists {{ brink.schema_name(landing) }};
            {{ brink.landing_ddl(brink.schema_name(landing), target.type, invocation_id) }}
            commit;
        {% else %}
            {{ brink.require_landing_format(brink.schema_name(landing)) }}
        {% endif %}

        {% set missing = [] %}
        {% for name in ('brink_progress', 'brink_published', 'brink_passed_tests')
            if adapter.get_relation(root.database, root.schema, name) is none %}
            {% do missing.append(name) %}
        {% endfor %}

        begin;
        {% if missing %}
            create schema if not exists {{ brink.schema_name(root) }};
            create table if not exists {{ brink.progress_table('brink_published') }} (
                landing_id varchar(64) not null,
                load_seq bigint not null
            );
            create table if not exists {{ brink.progress_table('brink_passed_tests') }} (
                model_name varchar(512) not null,
                test_name varchar(1024) not null
            );
            create table if not exists {{ brink.progress_table() }} (
                model_name varchar(512) not null,
                landing_id varchar(64) not null,
                from_seq bigint not null,
                to_seq bigint not null,
                tested_seq bigint not null,
                invocation_id varchar(64) not null,
                claimed_at timestamp not null
            );
        {% endif %}

        {# Load numbers start again in a new landing schema, so progress made on another means nothing. #}
        {{ brink.lock(brink.progress_table()) }}
        {% for name in ('brink_progress', 'brink_published') %}
            delete from {{ brink.progress_table(name) }}
            where landing_id not in (select landing_id from {{ state }});
        {% endfor %}
        commit;
    {% endif %}
{% endmacro %}

{# Statements that upgrade an older landing schema. A developer's target must leave production's alone. #}
{% macro require_landing_format(schema) %}
    {% set state = brink.landing_table('brink_state') %}
    {% set version = run_query('select format_version from ' ~ state)[0][0] %}
    {% if version > 2 %}
        {% do exceptions.raise_compiler_error(state ~ ' was written by a later brink-elt. Upgrade the brink package.') %}
    {% elif version < 2 and not brink.builds_the_loaders_tables() %}
        {% do exceptions.raise_compiler_error(
            state ~ ' was written by an earlier brink-elt. Upgrade the loader, and run `brink-elt status`.'
        ) %}
    {% elif version < 2 %}
        begin;
        {{ brink.read_super_by_case() }}
        {{ brink.lock(state) }}
        {{ brink.upgrade_landing(schema, target.type) }}
        commit;
    {% endif %}
{% endmacro %}

{# In a DuckDB file named like a schema, the name alone is ambiguous. Redshift's DDL takes no database. #}
{% macro schema_name(node) -%}
    {{ adapter.quote(node.database) ~ '.' if target.type == 'duckdb' }}{{ adapter.quote(node.schema) }}
{%- endmacro %}

{# DuckDB stores a view's references without their database, so these schemas must be unambiguous. #}
{% macro require_distinct_database(nodes) %}
    {% for node in nodes if target.type == 'duckdb' and node.database | lower == node.schema | lower %}
        {% do exceptions.raise_compiler_error(
            'The DuckDB file is named like the schema ' ~ node.schema ~ ', so views cannot tell the two apart. '
            ~ 'Rename the file, and set BRINK_ELT_DUCKDB_PATH or the path in your profile.'
        ) %}
    {% endfor %}
{% endmacro %}

{% macro require_model_settings() %}
    {% for node in graph.nodes.values() if node.unique_id.startswith('model.brink.') %}
        {# Base and staging models select only what is new, and the published views follow each publication. #}
        {% set expected = 'view' if 'published' in node.name else 'incremental' %}
        {% if node.config.materialized != expected and node.fqn[1] in ('base', 'staging') %}
            {% do exceptions.raise_compiler_error(
                node.name ~ ' must be materialized as ' ~ expected ~ ', but dbt_project.yml sets `+materialized: '
                ~ node.config.materialized ~ "` for it. Move that setting under your own project's name."
            ) %}
        {% endif %}
        {# The models read names by case, and dbt creates their schemas before that is switched on. #}
        {% if target.type == 'redshift' and node.schema != node.schema | lower %}
            {% do exceptions.raise_compiler_error(
                'The schema ' ~ node.schema ~ ' must be in lower case. Change `schema` in the profile, or the `+schema` of the brink models.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{% macro require_transactions() %}
    {% if target.type == 'redshift' %}
        {% if target.retries != 0 %}
            {% do exceptions.raise_compiler_error(
                'brink needs `retries: 0` in the Redshift profile. A retry reopens the connection, '
                ~ 'which loses the transaction that replaces a tenant-day.'
            ) %}
        {% endif %}
        {% if target.autocommit and adapter.behavior.redshift_skip_autocommit_transaction_statements.no_warn %}
            {% do exceptions.raise_compiler_error(
                'brink needs real transactions. Remove the flag '
                ~ '`redshift_skip_autocommit_transaction_statements` from dbt_project.yml.'
            ) %}
        {% endif %}
    {% elif target.get('disable_transactions') %}
        {% do exceptions.raise_compiler_error(
            'brink needs real transactions. Remove `disable_transactions` from the profile.'
        ) %}
    {% endif %}
{% endmacro %}
