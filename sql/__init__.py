"""Schema, views, macros and checks, as .sql files."""
