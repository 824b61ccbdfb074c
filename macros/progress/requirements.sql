{# Settings that would break the build, or its replacement of days, are refused before it starts. #}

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
        {# Most tables select only what is new, and the base views follow each publication. #}
        {% set expected = 'brink_gate' if node.name == 'base_brink__published' else 'view' if node.fqn[1:3] == ['base', 'views'] else 'brink_incremental' %}
        {% set is_pending = node.depends_on.macros | select('in', ('macro.brink.is_pending', 'macro.brink.is_pending_batch')) | list %}
        {% if node.config.materialized != expected and (is_pending or expected != 'brink_incremental') %}
            {% do exceptions.raise_compiler_error(
                node.name ~ ' must be materialized as ' ~ expected ~ ', but it has `+materialized: '
                ~ node.config.materialized ~ "`. If that is from your dbt_project.yml, move it under your own project's name."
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
