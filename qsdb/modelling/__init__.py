"""All-atom homology models of complexes."""
