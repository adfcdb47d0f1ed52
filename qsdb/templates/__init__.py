"""The template lookup and its ranker, on plain data.

The name `qsdb.templates` is the public function, so reach these modules as `from qsdb.templates.hits import ...`.
"""
