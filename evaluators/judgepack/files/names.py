"""What users and hosts call our fields."""

from collections.abc import Iterable, Mapping

from judgepack.core import text

Aliases = Mapping[str, list[str]]

# In folded form. Of two names for one field the earlier wins, but two answers are refused.
_CASE = {
    "id": "id caseid testid 编号 用例编号",
    "input": "input query question userinput userquery usermessage instruction prompt originprompt "
    "输入 问题 用户问题 用户输入 提问 查询 指令",
    "output": "output actualoutput provideroutput modeloutput response modelresponse completion "
    "prediction answer 输出 模型输出 实际输出 模型回答 回答 回复 答案",
    "context": "retrievalcontext context contexts retrievedcontexts retrievedcontext "
    "上下文 检索内容 参考资料 背景",
    "reference": "reference references expectedoutput referenceanswer expectedanswer groundtruth "
    "groundtruths goldanswer gold expected ideal 参考答案 标准答案 期望输出 预期输出",
    "item": "item itemid questionid 问题编号 题号",
    "system": "system model modelname provider 系统 模型",
    "messages": "messages turns conversation conversations contents 对话",
    "system_prompt": "systemprompt systemmessage systeminstruction instructions 系统提示词",
    "history": "history chathistory",
    "tools": "tools",
    "steps": "steps toolcalls toolscalled",
    "expected_tools": "expectedtools",
    "images": "images image imageurl imagepath 图片",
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

ORIGINS = "__origins"
"""The key under which a reshaped row says what the file calls its new columns."""


def fold(name: str) -> str:
    """A column's name, whatever its case, width and separators."""
    if name.startswith("__"):
        # promptfoo's `__expected` holds an assert, not a reference.
        return name
    return text.fold(name)


def matching(names: Iterable[str], aliases: Iterable[str]) -> list[str]:
    """The names that are among the aliases, best first."""
    folded = {fold(name): name for name in sorted(names)}
    return [folded[alias] for alias in aliases if alias in folded]
