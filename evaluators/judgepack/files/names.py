"""What users and hosts call our fields."""

import unicodedata
from collections.abc import Iterable, Mapping

Aliases = Mapping[str, list[str]]

# In folded form. Where a row has two names for one field, the earlier wins.
_CASE = {
    "id": "id caseid testid 编号 用例编号",
    "input": "input query question userinput userquery usermessage instruction prompt "
    "输入 问题 用户问题 用户输入 提问 查询 指令",
    "output": "output actualoutput provideroutput modeloutput response modelresponse completion "
    "prediction answer 输出 模型输出 实际输出 模型回答 回答 回复 答案",
    "context": "retrievalcontext context contexts retrievedcontexts retrievedcontext "
    "上下文 检索内容 参考资料 背景",
    "reference": "reference references expectedoutput referenceanswer expectedanswer groundtruth "
    "expected ideal 参考答案 标准答案 期望输出 预期输出",
    "item": "item itemid questionid 问题编号 题号",
    "system": "system model modelname provider 系统 模型",
    "output_a": "outputa responsea answera 回答a 输出a",
    "output_b": "outputb responseb answerb 回答b 输出b",
    "latency_ms": "latencyms",
    "cost": "cost tokencost",
}
_VERDICT = {
    "item": "item itemid questionid question prompt 问题编号 题号 问题",
    "first": "first modela systema left 模型a",
    "second": "second modelb systemb right 模型b",
    "winner": "winner verdict preferred preference 胜者 胜方",
    "judge": "judge 评委 裁判",
    "wording": "wording",
    "first_length": "firstlength",
    "second_length": "secondlength",
}
CASE: Aliases = {field: names.split() for field, names in _CASE.items()}
VERDICT: Aliases = {field: names.split() for field, names in _VERDICT.items()}


def fold(name: str) -> str:
    """A name without what varies from one typist to the next: case, width and separators."""
    if name.startswith("__"):
        # promptfoo's `__expected` holds an assert, not a reference.
        return name
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(plain.replace("_", " ").replace("-", " ").split())


def matching(names: Iterable[str], aliases: Iterable[str]) -> list[str]:
    """The names that are among the aliases, best first."""
    folded = {fold(name): name for name in sorted(names)}
    return [folded[alias] for alias in aliases if alias in folded]
