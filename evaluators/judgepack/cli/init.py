"""`judgepack init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgepack.cli import options
from judgepack.cli.shared import print_json
from judgepack.core.errors import InputError, suggest

_STARTER = Path(__file__).parent / "starter"

_NEXT = """
Next, name a judge in judgepack.yaml, or set JUDGE_BASE_URL, JUDGE_MODEL and JUDGE_API_KEY. Then:
  judgepack doctor
  promptfoo eval -c promptfooconfig.yaml
  deepeval test run test_judgepack_example.py"""


def init(
    folder: Annotated[Path, Argument(metavar="[FOLDER]", help="Where to write.")] = Path(),
    rubric: Annotated[
        str, Option(metavar="NAME", help="The built-in rubric to start from, such as default-zh.")
    ] = "default",
    as_json: options.Json = False,
) -> None:
    """Write the config, the shims and an example for each host."""
    import json
    from textwrap import indent

    from judgepack.core.editor_schema import editor_schema
    from judgepack.core.rubric_loader import BUILT_IN, built_in_names

    if rubric not in built_in_names():
        raise InputError(f"There is no built-in '{rubric}'. {suggest(rubric, built_in_names())}")
    files = {path.name: path.read_text("utf-8") for path in sorted(_STARTER.glob("*.*"))}
    files["judgepack.yaml"] += indent((BUILT_IN / f"{rubric}.yaml").read_text("utf-8"), "  ")
    files["judgepack.schema.json"] = json.dumps(editor_schema(), indent=1) + "\n"

    written, kept = [], []
    for name, text in files.items():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
            written.append(name)
        except OSError as error:
            if not (folder / name).exists():
                raise InputError(
                    f"{error.filename}: {error.strerror}. Choose another folder."
                ) from None
            kept.append(name)
    if as_json:
        print_json({"written": written, "kept": kept})
        return
    for name in files:
        print(
            f"wrote {folder / name}" if name in written else f"kept  {folder / name}, which exists"
        )
    print(_NEXT)
