"""The jobs that write the database."""
