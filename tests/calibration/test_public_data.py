"""The figures are read from the data's own README, where other libraries computed them."""

from functools import cache

import pytest

from judgepack.calibration.verdict_agreement import calibrate_verdicts
from judgepack.files.verdicts import read_verdicts
from support.server import winner

CORRELATIONS = {"Pearson": "pearson", "Spearman": "spearman", "Kendall": "kendall"}
AMONG_RATERS = {
    "Alpha (interval)": "alpha",
    "Alpha (ordinal)": "ordinal_alpha",
    "QWK, slot 1 vs slot 2": "raters_weighted_kappa",
}
EXACT = {"Exact match": "exact_match", "Cohen's kappa": "kappa", "QWK": "weighted_kappa"}

verdicts = cache(read_verdicts)


def published(folder, section, table=0):
    text = (folder / "README.md").read_text("utf-8").split(f"\n## {section}\n")[1]
    block = [part for part in text.split("\n\n") if part.startswith("|")][table]
    header, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in block.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def as_printed(figure):
    return pytest.approx(float(figure), abs=0.51 * 10 ** -len(figure.partition(".")[2]))


@pytest.mark.parametrize(
    ("file", "judge", "columns"),
    [
        ("hanna/ratings.cases.jsonl", "ChatGPT/prompt1", CORRELATIONS | AMONG_RATERS),
        ("topical_chat/cases.jsonl", "unieval", CORRELATIONS),
        ("qags_cnndm/cases.jsonl", "unieval", CORRELATIONS),
        ("llm_rubric/cases.jsonl", "gpt-3.5-turbo-16k/expected", CORRELATIONS),
        ("llm_rubric/cases.jsonl", "gpt-3.5-turbo-16k/argmax", EXACT),
    ],
)
def test_scores(cli, shared_data, file, judge, columns):
    found = cli("calibrate", shared_data / file, "--judge", judge, "--json").json["dimensions"]
    rows = published(shared_data, file.partition("/")[0])
    assert len(rows) == len(found)
    for row in rows:
        ours = found[row["Dimension"]]
        assert ours["spearman"]["n"] == int(row["n"])
        for heading, key in columns.items():
            assert ours[key]["value"] == as_printed(row[heading]), (row["Dimension"], key)
        if file.startswith("topical_chat"):
            assert not ours.keys() & {"offset", "weighted_kappa", "kappa", "false_pass_rate"}


def test_llmbar(shared_data):
    rows = published(shared_data, "llmbar")
    assert len(rows) == 14
    for row in rows:
        recorded = verdicts(shared_data / "llmbar" / f"{row['Subset']}.verdicts.jsonl")
        found = calibrate_verdicts(recorded, row["Judge"], wording=row["Wording"])
        assert found.unusable == int(row["Nulls"])
        assert found.estimates["accuracy"].value == as_printed(row["Accuracy"])
        assert found.estimates["kappa"].value == as_printed(row["Cohen's kappa"])


def test_vicuna80(shared_data):
    both = [
        row
        for who in ("llm", "human")
        for row in verdicts(shared_data / "vicuna80" / f"{who}.verdicts.jsonl")
    ]
    for row in published(shared_data, "vicuna80", 1):
        found = calibrate_verdicts(both, row["Judge"])
        assert found.estimates["accuracy"].value == as_printed(row["Accuracy"])
        assert (found.estimates["accuracy"].n, found.left_out["no_majority"]) == (2 * 744, 56)


def test_llmfao_rankings(cli, shared_data):
    llm, human = (shared_data / "llmfao" / f"{who}.verdicts.jsonl" for who in ("llm", "human"))
    run = cli("calibrate", "--verdicts", llm, "--verdicts", human, "--judge", "gpt-4", "--json")
    assert run.json["ranking_spearman"]["value"] == as_printed("0.7309")
    assert run.json["ranking_kendall"]["value"] == as_printed("0.5371")


def test_chinese_pairs_with_a_judge_that_always_says_a(cli, server, shared_data):
    server.script = lambda request: winner("A")
    found = cli("calibrate", shared_data / "uhgeval_zh" / "pairs.jsonl", "--json").json
    assert (found["accuracy"]["value"], found["accuracy"]["n"]) == (0.5, 400)
