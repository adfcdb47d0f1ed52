"""The command line. A command parses its options, calls one public function and prints.

Command modules import the library inside their functions, which keeps `qsdb --help` quick.
"""

import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from qsdb.cli import (
    build,
    evolution,
    explore,
    export,
    interfaces,
    model,
    query,
    score,
    states,
    templates,
    train_classifier,
    train_ranker,
)
from qsdb.errors import QsdbError, encoding_error, is_interruption

app = typer.Typer(
    name="qsdb",
    help="The quaternary structure of the Protein Data Bank in one DuckDB file.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"qsdb {version('qsdb')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


for _module in (build, states, query, score, templates, export, explore, interfaces, evolution, model):
    for _command in _module.COMMANDS:
        # A query may start with a comment, which looks like an option.
        app.command(context_settings={"ignore_unknown_options": _command is query.sql})(_command)

_train = typer.Typer(help="Train and cross-validate the classifier or the ranker.", no_args_is_help=True)
_train.command("classifier")(train_classifier.train)
_train.command("ranker")(train_ranker.train)
app.add_typer(_train, name="train")


def main() -> None:
    logger = logging.getLogger("qsdb")
    handler = logging.StreamHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # work is shared among processes, and idle BLAS threads spin
    gc.set_threshold(1_000_000)  # importing numba and building rows make many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # UTF-8 in any locale, and a file's name with the bytes that it has
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        _run(sys.argv[1:])
    except BrokenPipeError:  # as when the rows go to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (QsdbError, OSError) as error:
        _fail(error)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except UnicodeEncodeError as error:
        _fail(encoding_error(error))
    except RuntimeError as error:
        if not is_interruption(error):
            raise
        sys.exit(128 + signal.SIGINT)
    finally:
        logger.removeHandler(handler)
        gc.freeze()  # spares the interpreter a last search for garbage as it exits


def _run(words: list[str]) -> None:
    """Scripts run `score` for model after model. With no option there is nothing to parse, a fifth of its time."""
    if len(words) > 2 and words[0] == "score" and not any(word.startswith("-") for word in words):
        score.score(words[1], words[2:])
        sys.exit(0)
    app(prog_name="qsdb")


def _fail(error: Exception) -> None:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(1)
