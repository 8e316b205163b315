"""Find and read judgepack.yaml, and apply the environment variables that override it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from judgepack.core.document import Document, Names, Sentence, Settings, Share
from judgepack.core.endpoint import JudgeSettings
from judgepack.core.errors import suggest
from judgepack.core.rubric import Rubric
from judgepack.core.rubric_loader import RubricLoader

if TYPE_CHECKING:
    from judgepack.core.ensembles import CascadeSettings, PanelSettings
    from judgepack.core.redaction import RedactionSettings

FILE_NAME = "judgepack.yaml"
OPTIONAL_BLOCKS = {
    "panel": "judgepack.core.ensembles:PanelSettings",
    "cascade": "judgepack.core.ensembles:CascadeSettings",
    "redact": "judgepack.core.redaction:RedactionSettings",
}
_OFF = ("off", "false", "0")
_PROCESS = os.urandom(8).hex()


def _this_run() -> str:
    return os.environ.get("PYTEST_XDIST_TESTRUNUID", _PROCESS)


class PairwiseSettings(Settings):
    """How two answers are compared."""

    wordings: Names = Field(default=("better",), min_length=1)
    """The ways each comparison is put: built-in names, or questions of your own."""


class ConfigFile(Settings):
    """The top level of judgepack.yaml."""

    judge: JudgeSettings = Field(default_factory=JudgeSettings)
    rubric: Any = None
    rubrics: dict[str, Any] = Field(default_factory=dict)
    panel: Any = None
    cascade: Any = None
    redact: Any = None
    pairwise: PairwiseSettings = Field(default_factory=PairwiseSettings)
    store: str | Literal[False] = ".judgepack/store.sqlite"


class RubricChoice(Settings):
    """The options by which an assert, a metric or a command changes the main rubric."""

    rubric: Any = None
    """A name, a path or a rubric written in place."""
    dimensions: Names | None = None
    """Keep only these."""
    criteria: Sentence | tuple[Sentence, ...] | dict[Sentence, Sentence] | None = None
    threshold: Share | None = None


@dataclass(frozen=True)
class Config:
    """Everything that a run needs to know. Use `dataclasses.replace` to vary it."""

    path: Path | None
    folder: Path
    """What relative paths start from."""
    judge: JudgeSettings
    rubric: Rubric
    main_rubric: Rubric
    """The rubric in the config file, before any options changed it into `rubric`."""
    loader: RubricLoader
    pairwise: PairwiseSettings
    store: Path
    use_store: bool = True
    panel: "PanelSettings | None" = None
    cascade: "CascadeSettings | None" = None
    redact: "RedactionSettings | None" = None
    refresh: bool = False
    """Ask the judge again, whatever the store holds."""
    run: Callable[[], str] = _this_run
    """Gives the run's id. Processes with the same id share one request budget."""
    choice: Mapping[str, Any] | None = None
    """The options that led from the main rubric to `rubric`, where they are known."""

    @classmethod
    def load(
        cls, path: str | Path | None = None, *, near: Path | None = None, home: Path | None = None
    ) -> "Config":
        """Read the config at `path`, or the one found from `near` or the working directory.

        Without any, the store goes into `home`, or else the working directory.
        """
        found = find_config(path, near)
        folder = found.parent if found else (home or Path()).absolute()
        document = Document.read(found) if found else Document(FILE_NAME, folder=folder)
        file = document.validate(ConfigFile, document.data or {})

        loader = RubricLoader(document, file.rubrics)
        loader.named()  # Report a mistake in any named rubric now, even if it is not used.
        main = loader.load("default" if file.rubric is None else file.rubric, document, ("rubric",))

        store = os.environ.get("JUDGEPACK_STORE", "")
        named_by_environment = store and store.lower() not in _OFF
        return cls(
            path=found,
            folder=folder,
            judge=_with_environment(file.judge),
            rubric=main,
            main_rubric=main,
            loader=loader,
            pairwise=file.pairwise,
            **_optional_blocks(document, file),
            store=Path(store).expanduser().absolute()
            if named_by_environment
            else folder / Path(file.store or ConfigFile.model_fields["store"].default).expanduser(),
            use_store=bool(named_by_environment or (file.store and not store)),
            refresh=os.environ.get("JUDGEPACK_REFRESH", "").lower() not in ("", *_OFF),
        )

    @property
    def options(self) -> Mapping[str, Any]:
        """`RubricChoice` options that give this rubric."""
        if self.choice is not None:
            return self.choice
        return {} if self.rubric is self.main_rubric else {"rubric": self.rubric}

    def chosen(self, options: Mapping[str, Any], source: str = "the options") -> "Config":
        """The config with the rubric that `choose` gives, and a record of how it was chosen."""
        if not (given := {key: value for key, value in options.items() if value is not None}):
            return self
        start = {"rubric": self.rubric} if self.options else {}
        return replace(self, rubric=self.choose(given, source), choice=start | given)

    def choose(self, options: Mapping[str, Any], source: str = "the options") -> Rubric:
        """The rubric that `RubricChoice` options describe. Errors name them as `source`."""
        given = {key: value for key, value in options.items() if value is not None}
        if not given:
            return self.rubric
        document = Document(source, folder=self.folder)
        choice = document.validate(RubricChoice, given)
        rubric = self.rubric
        if choice.rubric is not None:
            rubric = self.loader.load(choice.rubric, document, ("rubric",))

        dimensions: dict[str, Any] = {}
        if choice.dimensions is not None:
            for name in choice.dimensions:
                if name not in rubric.dimensions:
                    hint = suggest(name, rubric.dimensions)
                    raise document.error(["dimensions"], f"There is no '{name}'. {hint}")
            dimensions = {name: None for name in rubric.dimensions if name not in choice.dimensions}
        threshold = rubric.threshold if choice.threshold is None else choice.threshold
        dimensions |= rubric.criteria_as_dimensions(choice.criteria or (), threshold)
        changes = {"threshold": threshold, "dimensions": dimensions}
        return document.validate(Rubric, rubric.edited(changes))


def find_config(path: str | Path | None, near: Path | None) -> Path | None:
    if named := path or os.environ.get("JUDGEPACK_CONFIG"):
        return Path(named).expanduser().absolute()
    usual = [Path.cwd(), *Path.cwd().parents]
    nearer = [near.absolute(), *near.absolute().parents] if near else []
    folders = [*nearer[:1], *(folder for folder in nearer[1:] if folder not in usual), *usual]
    candidates = (folder / name for folder in folders for name in (FILE_NAME, "judgepack.yml"))
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def _optional_blocks(document: Document, file: ConfigFile) -> dict[str, Any]:
    """Each block's class is imported only if the config has it, to keep asserts fast."""
    return {
        key: document.validate(resolve_name(model), {} if given is True else given, [key])
        for key, model in OPTIONAL_BLOCKS.items()
        if (given := getattr(file, key)) not in (None, False)
    }


def _with_environment(judge: JudgeSettings) -> JudgeSettings:
    for field, variable in [("model", "JUDGE_MODEL"), ("base_url", "JUDGE_BASE_URL")]:
        if value := os.environ.get(variable, "").strip():
            settings = judge.model_dump(exclude_unset=True) | {field: value}
            judge = Document(variable).validate(JudgeSettings, settings)
    return judge
