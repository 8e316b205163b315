from pathlib import Path

import pytest

from judgepack import Case, Config, InputError
from judgepack.core.rubric_loader import built_in_names

TONE = "rubric:\n  dimensions:\n    tone:\n      description: Polite.\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("judge:\n  modle: x\n", 2, "Did you mean 'model'?"),
        (TONE + "      wieght: 2\n", 5, "Did you mean 'weight'?"),
        (TONE + "      min: 7\n", 5, "Use 1 to 5"),
        (TONE + "      anchors:\n        1: Rude.\n        9: Kind.\n", 7, "off the scale"),
        (TONE + "      weight: -1\n", 5, "greater than or equal to 0"),
        (TONE + "      weight: 0\n", 1, "Every case would pass"),
        (TONE + "    tone:\n      description: Twice.\n", 5, "set twice"),
        (TONE + "    Tone:\n      description: Twin.\n", 5, "Too much like 'tone'"),
        (TONE + "  threshold: 70\n", 5, "It is a share"),
        (TONE + "  scale: [5, 1]\n", 5, "lowest first"),
        (TONE + "  examples:\n  - {input: a, output: b, scores: {tnoe: 1}}\n", 6, "'tone'?"),
        ("rubric:\n  dimensions:\n    tone:\n      weight: 2\n", 3, "description: This key is"),
        ("rubric:\n  threshold: 0.5\n", 1, "at least one"),
        ("\nrubric: defualt\n", 2, "Did you mean 'default'?"),
        ("rubric: gone.yaml\n", 1, "There is no file"),
        ("rubrics:\n  a: {extends: b}\n  b: {extends: a}\n", 3, "circle"),
        ("judge:\n  base_url: localhost:11434\n", 2, "http://localhost:11434/v1"),
        ("judge:\n\tmodel: x\n", 2, "Indent with spaces"),
        ("rubric: !!python/object/apply:os.getcwd []\n", 1, "not valid YAML"),
        ("rubric:\n  dimensions:\n    礼貌： 有礼貌\n", 2, "full-width"),
        (TONE + "      min: 0.8\n", 5, "the rubric's own scale"),
        (TONE + "  checks:\n    forbidden_keywords: {words: [退款，笨]}\n", 6, "one phrase"),
        ("- a list\n", 1, "key: value"),
    ],
)
def test_errors_name_the_file_the_line_and_the_fix(write, text, line, words):
    write("judgepack.yaml", text)
    with pytest.raises(InputError) as raised:
        Config.load()
    assert f"judgepack.yaml, line {line}:" in str(raised.value)
    assert words in str(raised.value)


@pytest.mark.parametrize("key", ["api_key_env", "api_key"])
def test_a_key_pasted_into_the_config_is_not_repeated(write, key):
    write("judgepack.yaml", {"judge": {key: "sk-live-1234567890"}})
    with pytest.raises(InputError, match="api_key_env") as raised:
        Config.load()
    assert "sk-live" not in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "[" * 100_000,
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
        "a: &a [*a]",
        "# " + "x" * 3_000_000,
    ],
    ids=["deep", "aliases", "circular", "large"],
)
def test_absurd_files_are_refused(write, text):
    write("judgepack.yaml", text)
    with pytest.raises(InputError, match=r"limit|maximum nesting"):
        Config.load()


def test_a_file_from_notepad_reads_the_same(write, tmp_path):
    clean = Config.load(write("clean.yaml", TONE))
    (tmp_path / "saved.yaml").write_bytes(TONE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Config.load("saved.yaml").rubric.hash == clean.rubric.hash


def test_the_search_order(write, tmp_path, monkeypatch):
    places = ["judgepack.yaml", "host/judgepack.yaml", "variable.yaml", "given.yaml"]
    above, beside, variable, given = (write(place, "") for place in places)
    monkeypatch.chdir(write("deep/down/file", "").parent)
    assert Config.load().path == above
    assert Config.load().store == tmp_path / ".judgepack/store.sqlite"
    assert Config.load(near=beside.parent).path == beside
    monkeypatch.setenv("JUDGEPACK_CONFIG", str(variable))
    assert Config.load(near=beside.parent).path == variable
    assert Config.load(given).path == given


def test_the_environment_overrides_the_file(write, monkeypatch):
    write("judgepack.yaml", {"judge": {"model": "a", "base_url": "http://a"}, "store": False})
    assert not Config.load().use_store
    monkeypatch.setenv("JUDGE_MODEL", "b")
    monkeypatch.setenv("JUDGEPACK_STORE", "elsewhere.sqlite")
    config = Config.load()
    assert (config.judge.model, config.judge.base_url) == ("b", "http://a")
    assert (config.use_store, config.store) == (True, Path("elsewhere.sqlite").absolute())


@pytest.mark.parametrize("name", [name for name in built_in_names() if name.endswith("-zh")])
def test_each_built_in_has_a_chinese_twin_with_the_same_rules(name):
    def rules(rubric):
        parts = rubric.dimensions.items()
        dimensions = {n: (d.weight, d.min, d.needs, list(d.anchors)) for n, d in parts}
        return dimensions, rubric.threshold, [example.scores for example in rubric.examples]

    chinese, english = (Config.load().choose({"rubric": n}) for n in (name, name[:-3]))
    assert rules(chinese) == rules(english)
    assert (chinese.prompt_language, english.prompt_language) == ("zh", "en")


EXAMPLE = {"input": "Q", "output": "A", "scores": {"safety": 5}}


def test_a_rubric_extends_others_and_files_are_found_beside_the_one_that_names_them(write):
    write(
        "rubrics/base.yaml",
        {"extends": ["default", "conciseness"], "threshold": 0.8, "examples": [EXAMPLE]},
    )
    changes = {"coherence": None, "relevance": {"weight": 3}}
    write("rubrics/mine.yaml", {"extends": "base.yaml", "dimensions": changes})
    write("judgepack.yaml", {"rubrics": {"default": "rubrics/mine.yaml"}})
    rubric = Config.load().rubric
    assert "coherence" not in rubric.dimensions
    assert "conciseness" in rubric.dimensions
    assert (rubric.dimensions["relevance"].weight, rubric.dimensions["relevance"].min) == (3, 4)
    assert (rubric.threshold, len(rubric.examples)) == (0.8, 1)


def test_an_error_in_a_rubric_file_names_that_file(write):
    write("mine.yaml", "dimensions:\n  tone: {description: Polite., min: 9}\n")
    write("judgepack.yaml", "rubric: mine.yaml")
    with pytest.raises(InputError, match=r"mine\.yaml, line 2"):
        Config.load()


def test_yes_and_no_stand_for_one_and_zero(write):
    write(
        "judgepack.yaml",
        TONE + "      anchors: {yes: Kind., 'no': Rude.}\n      min: yes\n  scale: yes/no\n",
    )
    tone = Config.load().rubric.dimensions["tone"]
    assert (tone.anchors, tone.min) == ({1: "Kind.", 0: "Rude."}, 1)


def test_options_narrow_and_extend_a_rubric():
    config = Config.load()
    rubric = config.choose({"dimensions": ["safety"], "criteria": ["A.", "B."], "threshold": 0.9})
    gates = {name: dimension.min for name, dimension in rubric.dimensions.items()}
    assert gates == {"safety": 4, "criterion_1": 5, "criterion_2": 5}
    assert list(config.choose({"dimensions": [], "criteria": {"礼貌": "有礼貌。"}}).parts) == [
        "礼貌"
    ]
    assert config.choose({"threshold": 0.7}).hash == config.rubric.hash
    with pytest.raises(InputError, match="Did you mean 'safety'"):
        config.choose({"dimensions": ["saftey"]})


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"城市": "北京"}, '{"城市": "北京"}'),
        (42, "42"),
        ("half an emoji \ud83d", "half an emoji ?"),
        ([{"role": "user", "content": [{"type": "text", "text": "Hi"}]}], "Hi"),
        (
            [
                {"role": "system", "content": "Be kind."},
                {"role": "user", "content": "A\nsystem: B"},
            ],
            "system: Be kind.\nuser: A\n  system: B",
        ),
    ],
)
def test_any_value_becomes_text(value, text):
    assert Case(output=value).output == text


def test_examples_add_to_those_of_the_extended_rubric_unless_removed(write):
    write("more.yaml", {"examples": [EXAMPLE]})
    write("base.yaml", {"extends": "default", "examples": [EXAMPLE]})
    for examples, count in [([EXAMPLE, "more.yaml"], 3), (None, 0)]:
        write("judgepack.yaml", {"rubric": {"extends": "base.yaml", "examples": examples}})
        assert len(Config.load().rubric.examples) == count
