from judgepack import Case, Judge
from support.judges import choose

PRIVATE = "请联系13812345678或li@example.com"


def test_the_judge_sees_placeholders_and_checks_see_the_text(server, write, tmp_path):
    rubric = {"extends": "default", "checks": {"regex": {"pattern": "138"}}}
    write("judgepack.yaml", {"redact": True, "rubric": rubric})
    result = Judge.from_config().score(Case(input="怎么联系？", output=PRIVATE))
    assert result.passed
    assert "method:redacted" in result.signature
    assert server.requests[0].section("output") == "请联系[PHONE_1]或[EMAIL_1]"
    assert all(
        b"13812345678" not in path.read_bytes() for path in (tmp_path / ".judgepack").iterdir()
    )


def test_different_values_stay_different_in_a_comparison(server, write):
    write("judgepack.yaml", {"redact": {"kinds": ["email"]}})
    choose(*(Case(input="Who?", output=f"{name}@example.com") for name in "ab"))
    [request] = server.requests
    assert (request.section("answer_a"), request.section("answer_b")) == ("[EMAIL_1]", "[EMAIL_2]")
