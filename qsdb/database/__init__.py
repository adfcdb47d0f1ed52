"""The read side of the database."""
