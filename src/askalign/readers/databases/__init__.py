"""Declared schemas: DDL, dbt and live databases."""
