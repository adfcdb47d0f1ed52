"""Text in CSV and TSV files."""

# A spreadsheet runs a cell that starts with one of these as a formula; a leading apostrophe keeps it text.
FORMULA_START = r"^([=+\-@\t\r])"
