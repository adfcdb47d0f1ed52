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
same answers with no Python. Lengths are in Å. These comments are in the file too: see `duckdb_columns()`.
They also describe the schemas `build` and `judging`, which hold qsdb's own records and may change.
"""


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
    parts = [NOTE.format("sql/"), SCHEMA_HEAD]
    for kind, title in (("table", "Tables"), ("view", "Views")):
        parts.append(f"## {title}\n")
        public = f"from duckdb_{kind}s() where not internal and schema_name = 'main'"
        listed = connection.sql(f"select {kind}_name, comment {public} order by 1")
        for name, comment in listed.fetchall():
            query = (
                "select '`' || column_name || '`', lower(data_type), comment from duckdb_columns() where table_name = ?"
            )
            columns = connection.execute(query + " and not internal order by column_index", [name]).fetchall()
            parts.append(f"### `{name}`\n\n{comment}\n\n{table(['Column', 'Type', 'Meaning'], columns)}")
    macros = connection.sql("select function_name, parameters, comment from duckdb_functions() where not internal")
    parts.append("## Macros\n")
    parts += [f"### `{name}({', '.join(names)})`\n\n{comment}\n" for name, names, comment in sorted(macros.fetchall())]
    return "\n".join(parts)


PAGES = {"commands.md": commands_page, "schema.md": schema_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
