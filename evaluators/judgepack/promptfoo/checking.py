"""The assert that runs one check, with no judge."""

from judgepack.core.document import Document
from judgepack.core.result import Result
from judgepack.promptfoo.asserts import as_assert
from judgepack.promptfoo.call import Call, load_config, preparing
from judgepack.promptfoo.options import SOURCE, Options, options_in_var

_FOR_THE_JUDGE = ("dimensions", "criteria")


@as_assert
def check(call: Call) -> Result:
    """Run the rubric's check called `name`, or the one that `type` and its settings describe."""
    from judgepack.checks.alone import rubric_of_one

    settings = dict(call.config or options_in_var(call.vars))
    shared = settings.keys() & Options.model_fields.keys() - set(_FOR_THE_JUDGE)
    with preparing:
        options = Document(SOURCE).validate(Options, {key: settings.pop(key) for key in shared})
        rubric = load_config(call.folder, options.config).choose({"rubric": options.rubric}, SOURCE)
        name = settings.pop("name", None)
        alone = rubric_of_one(rubric, name, settings, options.threshold, SOURCE)
        written = alone.model_dump(mode="json", exclude_unset=True)
    return call.judge(options, rubric=written).score(call.case(options))
