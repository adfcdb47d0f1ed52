"""The names that `import qsdb` gives."""

import subprocess
import sys

import pytest

IS_THE_FUNCTION = """
import inspect, pydoc, qsdb
from qsdb import templates
from qsdb.templates import hits
assert inspect.isfunction(qsdb.templates) and templates is qsdb.templates and inspect.ismodule(hits)
assert "One row per template" in pydoc.render_doc(qsdb.templates)
"""


@pytest.mark.parametrize("first", ["import qsdb.templates", "import qsdb; qsdb.templates; import qsdb.templates.hits"])
def test_the_subpackage_never_hides_the_function_templates(first):
    subprocess.run([sys.executable, "-c", first + IS_THE_FUNCTION], check=True)
