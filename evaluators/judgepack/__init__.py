"""One definition of a good answer for promptfoo and DeepEval, with a judge that is measured."""

from importlib import import_module
from typing import TYPE_CHECKING

from judgepack.core.version import __version__ as __version__

# promptfoo starts a new Python for every assert, so nothing loads before it is used.
_EXPORTS = {
    "api.audit": "audit AuditOutcome",
    "api.batch": "ingest_batch prepare_batch",
    "api.calibrate": "calibrate calibrate_cascade CalibrationOutcome",
    "api.diff": "diff DiffOutcome",
    "api.export": "export_dpo export_views",
    "api.job": "read_cases",
    "api.outcome": "DryRun Outcome",
    "api.rank": "rank RankOutcome",
    "api.review": "review review_labels",
    "api.sample": "sample SampleOutcome",
    "api.score": "score ScoreOutcome",
    "core.case": "Case",
    "core.comparison": "Comparison",
    "core.config": "Config",
    "core.errors": "InputError JudgeError JudgepackError StoreError",
    "core.estimate": "Estimate",
    "core.message": "Message",
    "core.result": "Mark Result Usage",
    "core.rubric": "Rubric",
    "core.verdict": "Verdict",
    "judge.judge": "Judge",
}

if TYPE_CHECKING:
    from judgepack.api.audit import AuditOutcome as AuditOutcome
    from judgepack.api.audit import audit as audit
    from judgepack.api.batch import ingest_batch as ingest_batch
    from judgepack.api.batch import prepare_batch as prepare_batch
    from judgepack.api.calibrate import CalibrationOutcome as CalibrationOutcome
    from judgepack.api.calibrate import calibrate as calibrate
    from judgepack.api.calibrate import calibrate_cascade as calibrate_cascade
    from judgepack.api.diff import DiffOutcome as DiffOutcome
    from judgepack.api.diff import diff as diff
    from judgepack.api.export import export_dpo as export_dpo
    from judgepack.api.export import export_views as export_views
    from judgepack.api.job import read_cases as read_cases
    from judgepack.api.outcome import DryRun as DryRun
    from judgepack.api.outcome import Outcome as Outcome
    from judgepack.api.rank import RankOutcome as RankOutcome
    from judgepack.api.rank import rank as rank
    from judgepack.api.review import review as review
    from judgepack.api.review import review_labels as review_labels
    from judgepack.api.sample import SampleOutcome as SampleOutcome
    from judgepack.api.sample import sample as sample
    from judgepack.api.score import ScoreOutcome as ScoreOutcome
    from judgepack.api.score import score as score
    from judgepack.core.case import Case as Case
    from judgepack.core.comparison import Comparison as Comparison
    from judgepack.core.config import Config as Config
    from judgepack.core.errors import InputError as InputError
    from judgepack.core.errors import JudgeError as JudgeError
    from judgepack.core.errors import JudgepackError as JudgepackError
    from judgepack.core.errors import StoreError as StoreError
    from judgepack.core.estimate import Estimate as Estimate
    from judgepack.core.message import Message as Message
    from judgepack.core.result import Mark as Mark
    from judgepack.core.result import Result as Result
    from judgepack.core.result import Usage as Usage
    from judgepack.core.rubric import Rubric as Rubric
    from judgepack.core.verdict import Verdict as Verdict
    from judgepack.judge.judge import Judge as Judge
else:
    _HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'judgepack' has no attribute '{name}'")
        return getattr(import_module(f"judgepack.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
