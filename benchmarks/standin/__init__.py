"""A database of the whole PDB's size, made of copies of the archive's entries and the varied ones."""
