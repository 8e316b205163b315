"""The assert that runs one check, with no judge."""

from collections.abc import Mapping

from judgepack.core.document import Document
from judgepack.core.result import Result
from judgepack.promptfoo.asserts import as_assert
from judgepack.promptfoo.call import SOURCE, Call, Options, load_config

_FOR_THE_JUDGE = ("dimensions", "criteria")


@as_assert
def check(call: Call) -> Result:
    """Run the rubric's check called `name`, or the one that `type` and its settings describe."""
    from judgepack.checks.alone import rubric_of_one

    document = Document(SOURCE)
    if not isinstance(given := call.given_options(), Mapping):
        raise document.error([], "Write it as a block, such as {name: rouge_l}.")
    settings = dict(given)
    shared = settings.keys() & Options.model_fields.keys() - set(_FOR_THE_JUDGE)
    options = document.validate(Options, {key: settings.pop(key) for key in shared})
    rubric = load_config(call.folder, options.config).choose({"rubric": options.rubric}, SOURCE)
    alone = rubric_of_one(rubric, settings.pop("name", None), settings, options.threshold, SOURCE)
    written = alone.model_dump(mode="json", exclude_unset=True, serialize_as_any=True)
    return call.judge(options, rubric=written).score(call.case(options))
