"""The third step: have dbt build and test the tables."""
