"""`judgepack show` and `judgepack store`."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from judgepack.cli import options
from judgepack.cli.shared import print_json
from judgepack.core.errors import InputError

if TYPE_CHECKING:
    from judgepack.llm.database import Database

app = Typer(no_args_is_help=True, help="Look after the store of verdicts.")


def _store(config: Path | None) -> Path:
    from judgepack.core.config import Config

    return Config.load(config).store


def _open(config: Path | None) -> "Database":
    from judgepack.llm.database import Database

    path = _store(config)
    if not path.is_file():
        raise InputError(f"There is no store at {path}. Judge something first, or pass --config.")
    return Database(path)


def _print_counts(lead: str, counts: dict[str, int], as_json: bool) -> None:
    if as_json:
        print_json(counts)
    else:
        print(f"{lead} {', '.join(f'{rows:,} {table}' for table, rows in counts.items())}.")


def show(
    name: Annotated[str, Argument(metavar="ID", help="A judgement's id, or a case's.")],
    config: options.ConfigPath = None,
    as_json: options.Json = False,
) -> None:
    """Print one stored judgement, with every request and raw reply."""
    from judgepack.llm.store import Store
    from judgepack.report.judgement import render_judgement

    database = _open(config)
    if (judgement := Store(database).judgement(name)) is None:
        raise InputError(
            f"{database.path} holds no judgement or case '{name}'. Ids stand at the end of a "
            "host's reason, and under 'judgement' in the rows of --out."
        )
    if as_json:
        print_json(judgement)
    else:
        print(render_judgement(judgement))


@app.command()
def info(config: options.ConfigPath = None, as_json: options.Json = False) -> None:
    """Say where the store is and what it holds."""
    from judgepack.llm.upkeep import count_rows

    database = _open(config)
    _print_counts(f"{database.path} holds", count_rows(database), as_json)


@app.command()
def prune(
    older_than: Annotated[float, Option(metavar="DAYS", min=0, help="0 empties the store.")],
    config: options.ConfigPath = None,
    as_json: options.Json = False,
) -> None:
    """Remove old verdicts, with their requests and replies."""
    from judgepack.llm import upkeep

    _print_counts("Removed", upkeep.prune(_open(config), older_than), as_json)


@app.command()
def merge(
    stores: Annotated[list[Path], Argument(metavar="FILE...", help="The stores to add.")],
    config: options.ConfigPath = None,
    as_json: options.Json = False,
) -> None:
    """Add other stores to this one, such as those of shards."""
    from judgepack.llm import upkeep
    from judgepack.llm.database import Database

    for path in stores:
        if not (path.is_file() and path.stat().st_size):
            raise InputError(f"{path}: there is no such store. Check the path.")
    database, added = Database(_store(config)), Counter[str]()
    for path in stores:
        with closing(Database(path)) as other:
            added.update(upkeep.merge(database, other))
    database.close()
    _print_counts("Added", added, as_json)


@app.command()
def export(
    file: Annotated[Path, Argument(metavar="FILE", help="The new store.")],
    scores_only: Annotated[
        bool, Option("--scores-only", help="Leave out every prompt, answer and reason.")
    ] = False,
    config: options.ConfigPath = None,
    as_json: options.Json = False,
) -> None:
    """Copy the store into one file, for a cache or an artifact."""
    from judgepack.files.writing import replacing
    from judgepack.llm import upkeep
    from judgepack.llm.database import Database

    database = _open(config)
    with replacing(file, inputs=filter(None, [database.path])) as draft:
        draft.chmod(0o600)
        with closing(Database(draft)) as copy:
            (upkeep.copy_scores if scores_only else upkeep.merge)(copy, database)
            counts = upkeep.count_rows(copy)
    _print_counts(f"{file} holds", counts, as_json)
