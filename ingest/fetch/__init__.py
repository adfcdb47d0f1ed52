"""Downloading entries from a wwPDB server into a mirror."""
