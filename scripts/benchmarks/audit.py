"""Audit: how far label-free figures track accuracy on LLMBar, and time against size.

Name sections to run only those.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

from judgepack.consistency.audit.verdicts import audit_verdicts
from judgepack.files.verdicts import read_verdicts
from judgepack.files.writing import write_rows
from support.hosts import ROOT
from support.tournaments import as_verdicts, simulate


def llmbar():
    print("Spearman with accuracy, over runs (a judge under a wording)")
    for subset in ["natural", "neighbor", "gptinst", "gptout", "manual"]:
        verdicts = read_verdicts(ROOT.parent / f"shared/data/llmbar/{subset}.verdicts.jsonl")
        truth = {row.item: getattr(row, row.winner) for row in verdicts if row.by_human}
        runs, judges = defaultdict(list), defaultdict(list)
        for row in verdicts:
            if not row.by_human:
                runs[row.judge, row.wording].append(row)
                judges[row.judge].append(row)
        rewording = {
            judge: audit_verdicts(rows).findings["wording_agreement"].estimate.value
            for judge, rows in judges.items()
        }
        table = []
        for (judge, _), rows in runs.items():
            found = audit_verdicts(rows).to_json()
            right = fmean(getattr(row, row.winner or "", None) == truth[row.item] for row in rows)
            order, first = (found[name]["value"] for name in ("order_agreement", "first_win_rate"))
            table.append(
                [
                    right,
                    order,
                    -abs(first - 0.5),
                    rewording[judge],
                    judge == "GPT-4",
                    not found["faults"],
                ]
            )
        right, order, even, wording, best, clean = np.array(table).T
        rest, clean = best == 0, clean == 1
        print(
            f"  {subset}, {len(runs)} runs: order {spearmanr(right, order)[0]:.2f}, "
            f"without GPT-4 {spearmanr(right[rest], order[rest])[0]:.2f}, "
            f"even positions {spearmanr(right, even)[0]:.2f}, "
            f"wording {spearmanr(right, wording)[0]:.2f}; "
            f"{(right[clean] < 0.5).sum()} of {clean.sum()} runs with no fault are below 50%"
        )


def speed():
    print("The whole command, on 5 systems in both orders")
    for size in [10_000, 100_000, 1_000_000]:
        games = simulate(np.random.default_rng(0), np.arange(5) / 4, size // 20)
        rows = (
            row._asdict() | {"first_length": n % 997, "second_length": n % 991}
            for n, row in enumerate(as_verdicts(games))
        )
        with tempfile.TemporaryDirectory() as folder:
            write_rows(path := Path(folder, "verdicts.jsonl"), rows)
            command = [sys.executable, "-m", "judgepack", "audit", "--verdicts", path, "--json"]
            start = time.perf_counter()
            _, status, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0
        print(
            f"  {size:,} verdicts: {used.ru_utime + used.ru_stime:.1f} s of CPU, "
            f"{time.perf_counter() - start:.1f} s in all, {used.ru_maxrss / 1024:.0f} MB"
        )


if __name__ == "__main__":
    sections = {section.__name__: section for section in (llmbar, speed)}
    for name in sys.argv[1:] or sections:
        sections[name]()
