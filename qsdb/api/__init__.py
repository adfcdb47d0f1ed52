"""The public functions: each joins files, the database and the science for one command."""
