"""What the name of a field, or a label in a text, says of the value under it."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from judgepack.core.message import Message
from judgepack.core.redaction import RedactionSettings
from judgepack.core.text import fold
from judgepack.redaction.placeholders import PLACEHOLDER

Path = tuple[str, ...]
"""The keys that lead to a value, outermost first."""

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤"
    "常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕季裴霍"
)
HAN_NAME = rf"(?:欧阳|司马|上官|诸葛|[{_SURNAMES}])[\u4e00-\u9fff]{{1,2}}"
NAME_WORD = r"[A-ZÀ-Þ](?:['’-]?[A-Za-zÀ-ɏ]){1,30}"
FULL_NAME = rf"{NAME_WORD}(?: (?:[A-Z]\.? |(?:van|von|de|der|da|bin|al) ){{0,2}}{NAME_WORD}){{1,3}}"

_PERSON = (
    "(?:customer|client|user|patient|passenger|travell?er|guest|member|contact|recipient|receiver"
    "|sender|buyer|owner|(?:card|account)?_?holder|employee|student|applicant|payee|person|people"
    "|consignee)s?(?:_(?:details|info|profile|data|record))?"
)
_NUMBER = "_?(?:number|num|no|id)"
_ANY = r"(?s:.{4,})"
_WITH_DIGITS = r"(?=\D*\d)[\w ./,-]{4,40}"
# A kind, how the name of such a field ends, and what its value looks like. The first fit counts.
_RULES = [
    (
        "key",
        "[a-z]*pass(?:word|wd|phrase|code)s?|pwd?|(?:db|admin|smtp|mail|user)_pass|密码|口令",
        _ANY,
    ),
    (
        "key",
        "(?:api|access|secret|private|app|licen[cs]e|encryption|signing|subscription)_?keys?"
        "|[a-z]*secrets?|authorization|cookies?|credentials?|bearer|[密秘私]钥|令牌",
        _ANY,
    ),
    # A language model has tokens too, which are counted and timed.
    ("", "(?:first|last|per|max|min|stop|eos|bos|pad|unk|sep|cls|mask)_?token", ""),
    ("key", "[a-z]*token|(?:access|auth|api|refresh)_?tokens", rf"(?![\d.]{{1,12}}$){_ANY}"),
    (
        "key",
        "pin(?:_?code)?|otp|cv[vc]2?|(?:verification|security|one_time|sms|login|2fa|access)_?code"
        "|(?:验证|校验|动态|安全|取件)码",
        r"\d[\d -]{1,10}\d|(?=\D*\d)[A-Za-z\d]{5,10}",
    ),
    ("email", "e_?mail(?:_?address)?|邮箱", r"[^\s@]+@[^\s@]+"),
    (
        "phone",
        f"(?:(?:tele|cell)?phone|mobile|tel|fax)(?:{_NUMBER})?s?|(?:电话|手机)(?:号码?)?",
        r"(?=(?:\D*\d){4})[\d\s+().x-]{4,30}",
    ),
    ("card", f"card{_NUMBER}|卡号", r"\d[\d -]{10,22}\d"),
    (
        "national_id",
        f"(?:ssn|passport|social_security|drivers?_(?:s_)?licen[cs]e|id_?card)(?:{_NUMBER})?"
        "|(?:national|tax)_?id|id_number|(?:身份证|护照|证件)(?:号码?)?",
        _WITH_DIGITS,
    ),
    ("birth_date", "dob|date_of_birth|birth_?(?:date|day)|生日|出生(?:日期|年月)", _WITH_DIGITS),
    (
        "account",
        "iban|(?:account|routing)_?(?:number|num|no)|bank_account|银行账[号户]",
        _WITH_DIGITS,
    ),
    ("account", "(?:qq|wechat|weixin|whatsapp|微信)(?:_?id|号码?)?|支付宝账号", r"[!-~]{5,40}"),
    (
        "",
        "(?:ip|ipv[46]|mac|web|url|server|host|memory|base|contract|wallet|链接|网页)_?(?:address|地址)",
        "",
    ),
    (
        "address",
        r"(?:address(?:es)?|addr|street)(?:_?line)?_?\d?|post(?:al)?_?code|zip_?code|地址|住址|邮编",
        r"(?s)(?!\w+://|0x|\S+@|[\d.]+\.[\d:]+$).{2,300}",
    ),
    (
        "name",
        f"(?:{_PERSON}|first|last|full|given|family|middle|sur|nick|real|legal|maiden|billing"
        "|shipping)_?names?|姓名|昵称|(?:客户|用户|顾客)名称?|(?:收件|收货|寄件|联系|持卡)人",
        r"(?!.*[a-z]\.[A-Za-z_])[^\n{}]{1,80}",
    ),
    # These may as well hold the name of a product, or what the customer said.
    ("name", f"^name|my_name|(?!user){_PERSON}|名字|客户|顾客|患者", f"{FULL_NAME}|{HAN_NAME}"),
]
PERSON = re.compile(f"(?:{_PERSON}|客户|顾客|患者)$")
_OF_A_PERSON = ("email", "phone", "address", "birth_date", "national_id")
# Inside an address or a password, these describe it and are no part of it.
_DESCRIBING = re.compile(
    r"(?:^|_)(?:type|kind|status|label|country|id|at|length|count|domain|path)$"
)
_SCHEMA_TYPES = ("string", "integer", "number", "object", "array")
_NO_VALUE = re.compile(
    r"none|null|nan|n/?a|unknown|undefined|true|false|str(?:ing)?|text|number|required|optional"
    r"|the|this|that|your|not"
    r"|include|omit|same-origin|password|anonymous|guest|user|customer|assistant|\[?(?:redacted|hidden)\]?|无|未知|匿名|[\W_x]*"
    r"|<[^<>]*>|\$?\{.*\}|%(?:\(\w*\))?s.*|(?-i:\$[A-Z_]+)|(?:your|insert|enter|replace)[ _-].*",
    re.IGNORECASE,
)


class Rule(NamedTuple):
    kind: str
    name: re.Pattern[str]
    value: re.Pattern[str]


def words(name: str) -> str:
    """`firstName`, `First name` and `first-name` as `first_name`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()


def _rule(kind: str, name: str, value: str) -> Rule:
    # Chinese names have no word boundary, and may follow a Latin letter.
    return Rule(kind, re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{name})$"), re.compile(value))


class Fields:
    def __init__(self, settings: RedactionSettings) -> None:
        own = [(words(name), words(name).replace("_", "_?"), r"(?s).+") for name in settings.fields]
        self._rules = [_rule(*each) for each in (*own, *_RULES)]
        self._own = {kind for kind, _, _ in own}
        self._kinds = {*settings.kinds, *self._own}
        self.rule = lru_cache(maxsize=4096)(self._find_rule)

    def _find_rule(self, name: str) -> Rule | None:
        plain = words(name[-80:])
        found = next((rule for rule in self._rules if rule.name.search(plain)), None)
        return found if found and found.kind else None

    def kind(self, name: str, value: str) -> str | None:
        """The kind of a value under this name, if it is to be replaced."""
        rule, value = self.rule(name), value.strip()
        if not (rule and rule.kind in self._kinds and rule.value.fullmatch(value)):
            return None
        # A form's texts give "Password" under `password`.
        is_label = bool(rule.name.fullmatch(words(value[:80])))
        is_blank = _NO_VALUE.fullmatch(value) or PLACEHOLDER.search(value)
        return None if is_label or is_blank else rule.kind

    def kind_at(self, path: Path, value: str) -> str | None:
        """All that stands inside an address or a password is a part of it."""
        keys = [part for key in path for part in key.split(".")]
        for end in range(len(keys), 0, -1):
            name = "_".join(keys[max(0, end - 2) : end])
            rule = self.rule(name)
            is_inside = end < len(keys)
            if rule and is_inside and rule.kind not in self._own:
                # A customer's other fields are not their name.
                is_person = rule.kind == "name" and not words(name).endswith("name")
                if is_person or _DESCRIBING.search(words(keys[-1])):
                    continue
            if rule and (kind := self.kind(name, value)):
                return kind
        return None

    def mapped(
        self,
        value: Any,
        change: Callable[[Any, Path], Any],
        path: Path = (),
    ) -> Any:
        """The JSON value with `change` applied to each key, text and number."""
        if isinstance(value, Message):
            # The tool's name says what a bare `name` in its arguments or its result is of.
            tool = ("person",) if PERSON.search(words(value.name or "")) else ("tool",)
            parts = ("content", "arguments", "error")
            return replace(
                value, **{k: self.mapped(getattr(value, k), change, tool) for k in parts}
            )
        if isinstance(value, Mapping):
            paths = self._paths(value, path)
            return {
                change(str(key), ()): self.mapped(part, change, paths[key])
                for key, part in value.items()
            }
        if isinstance(value, list | tuple):
            items = [self.mapped(part, change, path) for part in value]
            return items if isinstance(value, list) else tuple(items)
        return value if value is None or isinstance(value, bool) else change(value, path)

    def _paths(self, fields: Mapping[Any, Any], path: Path) -> dict[Any, Path]:
        if "logprob" in fields:
            # This token is a piece of the model's answer.
            return dict.fromkeys(fields, ())
        if fields.get("type") in _SCHEMA_TYPES:
            # A schema describes the field that it stands under, and is no value of it.
            path = ("schema",)
        paths = {key: (*path, str(key)) for key in fields}
        keys = {fold(str(key)): key for key in fields}
        if "value" in keys and (label := keys.get("name", keys.get("key"))):
            # As headers and forms are listed: {"name": "X-Api-Key", "value": "…"}.
            paths |= {label: (), keys["value"]: (*path, str(fields[label]))}
        elif "name" in keys and any(
            rule.kind in _OF_A_PERSON for key in fields if (rule := self.rule(str(key)))
        ):
            paths[keys["name"]] = (*path, "full_name")
        return paths
