"""Find a rubric by name or path, and resolve what it extends."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from judgepack.core.document import Document, Place
from judgepack.core.errors import suggest
from judgepack.core.rubric import ExampleFile, Rubric

BUILT_IN = Path(__file__).parent.parent / "rubrics"
_MAX_CHAIN = 20


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml"))


class RubricLoader:
    """Resolves the rubrics that one config file can name."""

    def __init__(self, document: Document, named: Mapping[str, Any]) -> None:
        self._document = document
        self._named = named

    @property
    def default(self) -> Rubric:
        return _built_in("default")

    def named(self) -> list[Rubric]:
        return [self.load(name, self._document, ("rubrics", name)) for name in self._named]

    def load(self, spec: Any, source: Document, at: Place, chain: tuple[str, ...] = ()) -> Rubric:
        """`spec` is a name, a path or the rubric itself, found at `at` in `source`."""
        if len(chain) > _MAX_CHAIN:
            raise source.error(at, "These rubrics extend each other in a circle. Break it.")
        if isinstance(spec, str | Path):
            return self._find(str(spec), source, at, chain)
        if not isinstance(spec, Mapping):
            return source.validate(Rubric, spec, at)
        own = dict(spec)
        if isinstance(examples := own.get("examples"), str | list):
            own["examples"] = list(_with_files_read(examples, source))
        if "extends" not in own:
            return source.validate(Rubric, own, at)

        parents = own.pop("extends")
        first, *others = (
            self.load(parent, source, (*at, "extends"), chain)
            for parent in (parents if isinstance(parents, list) and parents else [parents])
        )
        for other in others:
            settings = other.model_dump(exclude_unset=True)
            first = source.validate(Rubric, first.edited(settings), at)
        return source.validate(Rubric, first.edited(own), at)

    def _find(self, name: str, source: Document, at: Place, chain: tuple[str, ...]) -> Rubric:
        # A named rubric may extend the built-in rubric of the same name.
        if name in self._named and name not in chain:
            return self.load(self._named[name], self._document, ("rubrics", name), (*chain, name))
        if name.lower().endswith((".yaml", ".yml", ".json")):
            path = source.folder / name
            if not path.is_file():
                raise source.error(at, f"There is no file {path}. Check the path.")
            document = Document.read(path)
            return self.load(document.data, document, (), (*chain, name))
        if name in built_in_names():
            return _built_in(name)
        if name in chain:
            raise source.error(at, f"'{name}' extends itself. Break the circle.")
        known = [*self._named, *built_in_names()]
        raise source.error(at, f"There is no rubric '{name}'. {suggest(name, known)}")


def _with_files_read(examples: str | list[Any], source: Document) -> Iterator[Any]:
    for entry in [examples] if isinstance(examples, str) else examples:
        if isinstance(entry, str):
            document = Document.read(source.folder / entry)
            yield from document.validate(ExampleFile, document.data).examples
        else:
            yield entry


@cache
def _built_in(name: str) -> Rubric:
    document = Document.read(BUILT_IN / f"{name}.yaml")
    return RubricLoader(document, {}).load(document.data, document, ())
