"""What users and hosts call our fields."""

from collections.abc import Iterable, Mapping

from judgepack.core.text import fold

Aliases = Mapping[str, list[str]]

# As `fold` writes them. If a file has two names for one field, the earlier one is used.
# Two columns for the answer are an error.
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
"""In a reshaped row, the key that maps its new columns to the file's own names."""


def fold_column(name: str) -> str:
    """`fold`, except for names such as promptfoo's `__expected`, which is not the reference."""
    return name if name.startswith("__") else fold(name)


def matching(names: Iterable[str], aliases: Iterable[str]) -> list[str]:
    """The names that are among the aliases, best first."""
    folded = {fold_column(name): name for name in sorted(names)}
    return [folded[alias] for alias in aliases if alias in folded]
