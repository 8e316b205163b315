import pytest

from judgepack import Case, Judge


@pytest.fixture
def judge_of():
    return lambda kind, **settings: Judge.from_config(rubric={"checks": {kind: settings}})


@pytest.fixture
def run(judge_of):
    """The result of one check. Keywords other than input and reference are the case's columns."""

    def run(kind, settings, output, input="Q?", reference=(), **columns):
        case = Case(input=input, output=output, reference=reference, metadata=columns)
        return judge_of(kind, **settings).score(case)

    return run


@pytest.fixture
def mark(run):
    def mark(kind, *arguments, **columns):
        result = run(kind, *arguments, **columns)
        assert result.error is None
        return result.checks[kind]

    return mark
