"""Write the two reference pages from the command line's help and the schema's comments."""

from pathlib import Path

import duckdb
import typer

from qsdb import sql
from qsdb.cli import app

NOTE = "<!-- Written by docs/generate.py; run `make docs` after changing {}. -->"

COMMANDS_HEAD = """# Commands

Rows go to stdout, and progress and messages to stderr. An error is one line and a non-zero exit status.

| Shared option | Meaning |
|---|---|
| `--db FILE` | The database; by default `QSDB_DB`, or else `qsdb.duckdb` |
| `--format table\\|csv\\|tsv\\|json` | JSON is one array of row objects. In CSV and TSV, text that a spreadsheet would run as a formula starts with an apostrophe |

A structure is given as `FILE` (its first assembly), `FILE:2`, `FILE:asu` (the deposited coordinates), or a stored id:
`4hhb`, `4hhb-2`, `4hhb:asu`, `pdb_00004hhb`. Identities and coverages are fractions.
"""  # noqa: E501

SCHEMA_HEAD = f"""# Schema

Format version {sql.FORMAT_VERSION}. Views and macros live in the file, so R or the DuckDB shell (1.2 or later) gets the
same answers with no Python. Lengths are in Å. Most questions need only these tables. An arrow leads from one row to
the rows that refer to it, by the column that it names.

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

`best_assemblies` has one row for each entry, and names its `assembly_id`; `qs_scores` names two assemblies.

## Three kinds of contact

| Name | One row is | Use it for |
| --- | --- | --- |
| `residue_contacts` | Two residues with heavy atoms under 5.5 Å apart, with their hydrogen bonds, salt bridges and so on | Which residues touch, and how |
| `contacts` | Two residues whose Cβ atoms (C3′ in a nucleotide) are under 12 Å apart, with that distance | What the QS-score compares |
| `interface_contacts` | A whole interface, with its rows of `contacts` packed into lists | Bulk export; `interfaces` is easier to query |
"""  # noqa: E501

OTHERS_HEAD = """## The other tables and views

Every table, column and macro has its comment in the file. So do those of the schemas `build` and `judging`, which hold
qsdb's own records and may change.

```sql
select column_name, data_type, comment from duckdb_columns() where table_name = 'interface_features';
```
"""

MAIN_TABLES = (
    *("entries", "chains", "proteins", "chain_proteins", "ligands", "assemblies", "best_assemblies", "interfaces"),
    *("clusters", "qs_scores", "complexes", "states", "assembly_states", "state_factors"),
)


def table(header, rows):
    lines = [header, ["---"] * len(header), *([str(cell).replace("|", "\\|") for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def describe_commands(group, prefix):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from describe_commands(command, f"{prefix} {name}")
            continue
        rows, arguments = [], []
        for parameter in command.params:
            if parameter.param_type_name == "argument":
                arguments.append(label := parameter.metavar or parameter.name.upper())
            else:
                label = " / ".join(parameter.opts + parameter.secondary_opts) + f" {parameter.metavar or ''}".rstrip()
            default = "" if parameter.default is None or parameter.default is False else parameter.default
            if parameter.name not in ("db", "format") or "--format" in label and default != "table":
                rows.append((f"`{label}`", parameter.help or "", "required" if parameter.required else default))
        usage = " ".join([prefix, name, *arguments])
        options = table(["Argument or option", "Meaning", "Default"], rows) if rows else ""
        yield f"## `{usage}`\n\n{command.help.strip()}\n\n{options}".rstrip() + "\n"


def commands_page():
    sections = describe_commands(typer.main.get_command(app), "qsdb")
    return "\n".join([NOTE.format("a command"), COMMANDS_HEAD, *sections])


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
    parts = [NOTE.format("sql/"), SCHEMA_HEAD, "## The main tables\n"]
    for name in MAIN_TABLES:
        query = f"select column_name, lower(data_type), comment from duckdb_columns() {public} and table_name = ?"
        columns = connection.execute(f"{query} order by column_index", [name]).fetchall()
        parts.append(
            f"### `{name}`\n\n{comments.pop(name)}\n\n{table(['Columns', 'Type', 'Meaning'], merged(columns))}"
        )
    parts += [OTHERS_HEAD, table(["Name", "Holds"], [(f"`{name}`", comment) for name, comment in comments.items()])]
    macros = connection.sql(f"select function_name, parameters, comment from duckdb_functions() {public} order by 1")
    rows = [(f"`{name}({', '.join(names)})`", comment) for name, names, comment in macros.fetchall()]
    return "\n".join([*parts, "## Macros\n", table(["Macro", "Gives"], rows)])


def merged(columns):
    """Those with one comment share a row."""
    for comment in dict.fromkeys(comment for _, _, comment in columns):
        alike = [(f"`{name}`", kind) for name, kind, own in columns if own == comment]
        yield ", ".join(name for name, _ in alike), ", ".join(dict.fromkeys(kind for _, kind in alike)), comment


PAGES = {"commands.md": commands_page, "schema.md": schema_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
