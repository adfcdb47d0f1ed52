"""Groups of the same interface among homologues."""
