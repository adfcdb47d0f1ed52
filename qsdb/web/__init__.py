"""The explorer: pages in a browser, on the functions that the commands call."""
