"""From files to entries."""
