"""Ranking: speed beside arena-rank, memory, interval coverage, and what stopping early saves.

Name sections to run only those.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from judgepack.stats.bradley_terry import fit_strengths
from judgepack.stats.clustered import clustered_uncertainty
from judgepack.stats.games import Games
from support.hosts import ROOT
from support.tournaments import as_verdicts, races, simulate

PEER_PYTHON = ROOT / ".cache/bench/bin/python"
ROUNDS = 3
# Systems arrive numbered on both sides. Building the data set is where arena-rank tallies games.
PEER = """
import json, sys, time
import numpy as np, pandas as pd
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset

frame = pd.DataFrame(dict(np.load(sys.argv[1])))
seconds = []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    dataset = PairDataset.from_pandas(frame, outcome_map={0.0: 0.0, 0.5: 0.5, 1.0: 1.0})
    model = BradleyTerry(len(dataset.competitors))
    result = model.compute_ratings_and_cis(dataset, ci_method="sandwich")
    np.asarray(result["rating_upper"])
    seconds.append(time.perf_counter() - start)
print(json.dumps([seconds, np.asarray(model.params["ratings"]).tolist()]))
"""
# A child's peak memory starts at its parent's, so a small process must do the starting.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def arena_columns(rows: int = 1_000_000, systems: int = 100, items: int = 10_000) -> tuple:
    rng = np.random.default_rng(0)
    strengths = rng.normal(size=systems)
    first = rng.integers(systems, size=rows)
    second = (first + rng.integers(1, systems, size=rows)) % systems
    won = rng.random(rows) < expit(strengths[first] - strengths[second])
    score = np.where(rng.random(rows) < 0.1, 0.5, won)
    return systems, rng.integers(items, size=rows), first, second, score


def speed() -> None:
    print("Fit with intervals: 100 systems, 1,000,000 verdicts, 10,000 items")
    columns = arena_columns()
    ours = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        games = Games(*columns)
        fit = fit_strengths(games)
        clustered_uncertainty(games, fit).intervals()
        ours.append(time.perf_counter() - start)
    print(f"  judgepack, clustered       first {ours[0]:.3f} s, best {min(ours):.3f} s")
    if not PEER_PYTHON.exists():
        print("  arena-rank is not installed; see the top of this script.")
        return
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "games.npz")
        np.savez(file, model_a=games.first, model_b=games.second, winner=games.score)
        reply = subprocess.check_output([PEER_PYTHON, "-c", PEER, file, str(ROUNDS)])
    theirs, strengths = json.loads(reply)
    difference = np.abs(strengths - np.mean(strengths) - fit.strengths).max()
    print(f"  arena-rank, not clustered  first {theirs[0]:.3f} s, best {min(theirs):.3f} s")
    print(f"  {theirs[0] / ours[0]:.0f}x as fast at first, {min(theirs) / min(ours):.0f}x at best")
    print(f"  largest difference between the strengths: {difference:.1e}")


def memory() -> None:
    print("judgepack rank --verdicts: 100 systems, reading the file included")
    for rows, items in [(100_000, 1_000), (1_000_000, 10_000), (1_000_000, 1_000_000)]:
        verdicts = as_verdicts(Games(*arena_columns(rows, items=items)))
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "verdicts.jsonl")
            extra = {"judge": "simulated", "first_length": 1200, "second_length": 900}
            with file.open("w") as lines:
                lines.writelines(json.dumps(row._asdict() | extra) + "\n" for row in verdicts)
            command = [Path(sys.executable).with_name("judgepack"), "rank", "--verdicts", file]
            start = time.perf_counter()
            peak = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *command, "--json"])
            seconds = time.perf_counter() - start
        megabytes = int(peak) / (1e6 if os.uname().sysname == "Darwin" else 1e6 / 1024)
        print(f"  {rows:>9,} verdicts, {items:>9,} items: {seconds:.1f} s, {megabytes:.0f} MB")


def coverage() -> None:
    print("Round robin in both orders: coverage of 95% intervals, and winners among equal systems")
    rng = np.random.default_rng(0)
    for systems, items, keep, runs in [
        (2, 20, 1, 4000),
        (2, 1000, 1, 4000),
        (5, 20, 1, 2000),
        (5, 1000, 1, 1000),
        (59, 13, 0.1, 200),
    ]:
        truth = np.linspace(-0.5, 0.5, systems)
        covered, crowned = [], []
        for _ in range(runs):
            games = simulate(rng, truth, items, keep=keep)
            low, high = clustered_uncertainty(games, fit_strengths(games)).intervals()
            covered.append((low < truth) & (truth < high))
            games = simulate(rng, 0 * truth, items, keep=keep, first_bias=0.4)
            equal = clustered_uncertainty(games, fit_strengths(games))
            crowned.append(equal.is_best(int(equal.strengths.argmax())))
        print(
            f"  {systems:>2} systems, {items:>4} items, {runs:>4} runs: coverage "
            f"{np.mean(covered):.1%}, false winners {np.mean(crowned):.1%}"
        )


def adaptive() -> None:
    print("Adaptive runs on 500 items, against the round robin in both orders")
    for label, truth, first_bias, runs in [
        ("2 systems, 65% winner", np.array([0.5, -0.5]) * logit(0.65), 0, 1000),
        ("10 systems, 65% between neighbours", np.linspace(4.5, -4.5, 10) * logit(0.65), 0, 100),
        ("10 systems, one beats the rest 65%", (np.eye(10)[9] - 0.1) * logit(0.65), 0, 100),
        ("2 equal systems", np.zeros(2), 0, 1000),
        ("2 equal, first position wins 70%", np.zeros(2), 0.4, 1000),
        ("10 equal, first position wins 70%", np.zeros(10), 0.4, 40),
    ]:
        best = f"s{truth.argmax()}" if truth.any() else None
        rankings = list(races(truth, 500, runs, first_bias))
        requests = np.mean([len(ranking.verdicts) for ranking in rankings])
        saving = len(truth) * (len(truth) - 1) * 500 / requests
        covered = [
            s.strength.low <= truth[int(s.name[1:])] <= s.strength.high
            for ranking in rankings
            for s in ranking.standings
        ]
        named = [ranking.winner for ranking in rankings if ranking.winner]
        print(
            f"  {label}, {runs} runs: {requests:.0f} requests ({saving:.1f}x fewer), "
            f"right {named.count(best) / runs:.1%}, "
            f"false {(len(named) - named.count(best)) / runs:.1%}, coverage {np.mean(covered):.1%}"
        )


if __name__ == "__main__":
    sections = {section.__name__: section for section in (speed, memory, coverage, adaptive)}
    for name in sys.argv[1:] or sections:
        sections[name]()
