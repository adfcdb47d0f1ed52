"""Protein sequences: the alphabet, pairwise alignment, FASTA files and MMseqs2."""
