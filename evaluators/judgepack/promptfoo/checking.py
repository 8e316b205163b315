"""The assert that runs one check, with no judge."""

from collections.abc import Mapping

from judgepack.core.document import Document
from judgepack.core.result import Result
from judgepack.promptfoo.asserts import _assert
from judgepack.promptfoo.call import _SOURCE, Call, Options, load_config

_FOR_THE_JUDGE = ("dimensions", "criteria")


@_assert
def check(call: Call) -> Result:
    """Run the rubric's check called `name`, or the one that `type` and its settings describe."""
    from judgepack.checks.alone import rubric_of_one

    document = Document(_SOURCE)
    if not isinstance(given := call.given_options(), Mapping):
        raise document.error([], "Write it as a block, such as {name: rouge_l}.")
    settings = dict(given)
    shared = settings.keys() & Options.model_fields.keys() - set(_FOR_THE_JUDGE)
    options = document.validate(Options, {key: settings.pop(key) for key in shared})
    folder = ((call._context.get("provider") or {}).get("config") or {}).get("basePath")
    rubric = load_config(folder, options.config).choose({"rubric": options.rubric}, _SOURCE)
    alone = rubric_of_one(rubric, settings.pop("name", None), settings, options.threshold, _SOURCE)
    written = alone.model_dump(mode="json", exclude_unset=True, serialize_as_any=True)
    return call.judge(options, rubric=written).score(call.case(options))
