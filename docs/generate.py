"""Write the two reference pages from the command line's help and the schema's comments."""

import re
from collections import Counter
from itertools import chain
from pathlib import Path

import duckdb
import typer

from qsdb import sql
from qsdb.cli import app

NOTE = "<!-- Written by docs/generate.py; run `make docs` after changing {}. -->"

COMMANDS_HEAD = """# Commands

Rows go to stdout, and progress and messages to stderr. An error is one line and a non-zero exit status. Identities and
coverages are fractions. A structure is [a file or a stored id](formats.md#naming-a-structure), and a protein is
[an accession or a name](states.md#naming-a-protein). A QUERY or FASTA of `-` is read from stdin. Commands
that use the database take `--db`, and those that print rows `--format`; see the [shared options](#shared-options).
"""

USUAL_OPTIONS = ("--db", "--format")
COMMAND_GROUPS = {
    "Build": ("demo", "fetch", "build", "changes", "check", "light", "compile"),
    "Ask, look and export": ("states", "show", "stats", "sql", "serve", "view", "report", "export"),
    "Compare and predict": ("score", "search", "classify", "assemble", "templates", "model"),
    "Alignments and training": ("msa", "fingerprint", "couplings", "train classifier", "train ranker"),
}

SCHEMA_HEAD = f"""# Schema

Format {sql.FORMAT_VERSION}. Most questions need only these tables. An arrow leads from one row to the rows that refer to it, by the
column that it names.

```text
entries ─ entry_id ─┬─> chains ─ entry_id, chain_id ─> chain_proteins <─ accession ─ proteins
                    ├─> ligands
                    ├─> interfaces
                    ├─> best_assemblies
                    └─> assemblies <─ cluster_id ─ clusters ─ cluster_id ─> qs_scores
                            │ assembly_id
                            v
                     assembly_states <─ state_id ─ states <─ complex_id ─ complexes
                                                     │ state_id
                                                     v
                                               state_factors
```

Views and macros live in the file, so R or the DuckDB shell (1.2 or later) needs no Python. Lengths are in Å. The file
also explains every column of every table and view:

```sql
select column_name, data_type, comment from duckdb_columns() where table_name = 'assemblies';
```

## Three kinds of contact

| Name | One row is | Use it for |
| --- | --- | --- |
| `residue_contacts` | Two residues with heavy atoms under 5.5 Å apart, with their hydrogen bonds, salt bridges and so on | Which residues touch, and how |
| `contacts` | Two residues whose Cβ atoms (C3′ in a nucleotide) are under 12 Å apart, with that distance | What the QS-score compares |
| `interface_contacts` | A whole interface, with its rows of `contacts` packed into lists | Bulk export; `interfaces` is easier to query |
"""  # noqa: E501

OTHERS_HEAD = """## The other tables and views

Filter atoms, residues and contacts by `entry_id`. The schemas `build` and `judging` are qsdb's own, and may change.
"""

MACROS_HEAD = """## Macros

Use one as a table: `from heterogeneity(0.5)`. Its `comment` in `duckdb_functions()` explains its columns.
"""

MAIN_TABLES = (
    *("entries", "chains", "proteins", "chain_proteins", "ligands", "assemblies", "best_assemblies", "interfaces"),
    *("clusters", "qs_scores", "complexes", "states", "assembly_states", "state_factors"),
)
CONTACT_TABLES = ("residue_contacts", "contacts", "interface_contacts")
BACKGROUND_TABLES = {
    "Views are made from": (
        *("build_changes", "chain_areas", "cluster_spreads", "coordinates", "interface_burial"),
        *("interface_evolution", "interface_groups", "interface_scores", "ligand_residues"),
    ),
    "The models are in": ("classifier_trees", "classifier_weights", "mixed_trees"),
    "The last build is described by": ("qsdb_format", "build_stages"),
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def commands_in(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_in(command, f"{name} ")
        else:
            yield prefix + name, command


def option_rows(command):
    """Each option's first name, and its row."""
    for option in command.params:
        if option.param_type_name == "option":
            spelling, _ = option.get_help_record(typer.Context(command))
            spelling = re.sub(r"<int.*>", "N", re.sub(r"<.*float.*>", "X", spelling))
            meaning = option.help
            if option.default is not None and not isinstance(option.default, bool):
                meaning += f" Default: {option.default}."
            yield option.opts[0], (f"`{spelling}`", meaning)


def usage(name, command):
    words = ["qsdb", name]
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            words.append(parameter.metavar or parameter.name.upper())
        elif parameter.required:
            words.append(f"{parameter.opts[-1]} {parameter.metavar}")
    return " ".join(words)


def shared_options(commands):
    """The rows that several commands have. Of one name's several meanings, only the commonest is shared."""
    uses = Counter(each for command in commands for each in option_rows(command))
    shared = {}
    for (flag, row), count in uses.most_common():
        if count > 1:
            shared.setdefault(flag, row)
    return list(shared.values())


def commands_page():
    commands = dict(commands_in(typer.main.get_command(app)))
    shared = shared_options(commands.values())
    parts = [NOTE.format("a command"), COMMANDS_HEAD]
    for title, names in COMMAND_GROUPS.items():
        rows = []
        for name in names:
            command = commands.pop(name)
            options = dict(option_rows(command))
            purpose = " ".join(command.help.split())
            if common := [flag for flag, row in options.items() if row in shared and flag not in USUAL_OPTIONS]:
                purpose += f" Takes {code(common)}."
            rows.append((f"**`{usage(name, command)}`**", purpose))
            rows += [row for row in options.values() if row not in shared]
        parts += [f"## {title}\n", table(["Command or option", "Meaning"], rows)]
    assert not commands, f"not in COMMAND_GROUPS: {list(commands)}"
    return "\n".join([*parts, "## Shared options\n", table(["Option", "Meaning"], shared)])


def first_sentence(comment):
    return re.split(r"\. |\.$", comment)[0]


def what_a_row_is(comment):
    return first_sentence(comment).removeprefix("One row per ")


def schema_page():
    connection = duckdb.connect()
    connection.execute("".join(map(sql.text, sql.names("schema") + sql.names("views"))))
    public = "where not internal and schema_name = 'main'"
    comments = dict(
        connection.sql(
            f"select table_name, comment from duckdb_tables() {public} "
            f"union all select view_name, comment from duckdb_views() {public} order by 1"
        ).fetchall()
    )
    main = [(f"`{name}`", what_a_row_is(comments[name]), code(connection.table(name).columns)) for name in MAIN_TABLES]
    for name in chain(MAIN_TABLES, CONTACT_TABLES, *BACKGROUND_TABLES.values()):
        del comments[name]
    others = [(f"`{name}`", what_a_row_is(comment)) for name, comment in comments.items()]
    background = "".join(f"- {role} {code(names)}.\n" for role, names in BACKGROUND_TABLES.items())
    found = connection.sql(f"select function_name, parameters, comment from duckdb_functions() {public} order by 1")
    macros = [(f"`{name}({', '.join(names)})`", first_sentence(comment)) for name, names, comment in found.fetchall()]
    return "\n".join(
        [
            NOTE.format("sql/"),
            SCHEMA_HEAD,
            "## The main tables\n",
            table(["Table", "One row per", "Columns"], main),
            OTHERS_HEAD,
            table(["Name", "One row per"], others),
            background,
            MACROS_HEAD,
            table(["Macro", "Gives"], macros),
        ]
    )


PAGES = {"commands.md": commands_page, "schema.md": schema_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
