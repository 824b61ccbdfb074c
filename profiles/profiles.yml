# The loader reads the same variables, so a connection is stated once. See docs/settings.md.
brink:
  target: "{{ env_var('BRINK_ELT_TARGET', 'duckdb') }}"
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('BRINK_ELT_DUCKDB_PATH', 'brink.duckdb') }}"
      schema: main
      threads: 2
      config_options:
        memory_limit: "{{ env_var('BRINK_ELT_DUCKDB_MEMORY', '80%') }}"
        preserve_insertion_order: false
        # The loader keeps payloads in small row groups, which dbt would otherwise merge and rewrite.
        max_vacuum_tasks: 0
        autoinstall_known_extensions: false
      # Only `brink-elt` sets this variable, so plain dbt needs no loader installed.
      plugins: >-
        {{ ([{'module': 'brink_elt.build.duckdb_plugin'}] if env_var('BRINK_ELT_FINGERPRINT', '') else []) | as_native }}

    redshift:
      type: redshift
      method: "{{ env_var('BRINK_ELT_REDSHIFT_METHOD', 'database') }}"
      host: "{{ env_var('BRINK_ELT_REDSHIFT_HOST') }}"
      port: "{{ env_var('BRINK_ELT_REDSHIFT_PORT', '5439') | as_number }}"
      dbname: "{{ env_var('BRINK_ELT_REDSHIFT_DATABASE') }}"
      user: "{{ env_var('BRINK_ELT_REDSHIFT_USER', '') | as_text }}"
      password: "{{ env_var('DBT_ENV_SECRET_REDSHIFT_PASSWORD', '') | as_text }}"
      cluster_id: "{{ (env_var('BRINK_ELT_REDSHIFT_CLUSTER_ID', '') or none) | as_native }}"
      serverless_work_group: "{{ (env_var('BRINK_ELT_REDSHIFT_WORKGROUP', '') or none) | as_native }}"
      is_serverless: "{{ (env_var('BRINK_ELT_REDSHIFT_WORKGROUP', '') != '') | as_bool }}"
      region: "{{ (env_var('BRINK_ELT_REDSHIFT_REGION', '') or none) | as_native }}"
      schema: public
      threads: 4
      # A retry reopens the connection, which would drop the transaction around a replacement.
      retries: 0
