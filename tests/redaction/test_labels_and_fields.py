import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack.core.case import Case
from judgepack.core.redaction import RedactionSettings
from judgepack.files.cases import read_cases
from judgepack.redaction import Placeholders, Redactor, stands_for

REDACTOR = Redactor(RedactionSettings())
SECRETS = ["Kx9(moon)42", "zz&Q7rT!p0", "b1ue^Sky;77", "9lives#Cat", "W1nter_2031", "$umm3r{2}x"]
LABELS = [
    *("password: {}", "**Passphrase**: {}", "**Password:** {}", "Passcode: `{}`", "pwd={}"),
    *("The new password is:\n\n{}", "my password is {}, thanks", 'DB_PASSWORD="{}"'),
    *("The password for the guest network is {}.", "I reset my password to {}"),
    *("| Passcode | {} |", "<apiKey>{}</apiKey>", "new pw -> {}", "curl -s -u bot:{} https://x"),
    *("Thanks for resetting my password: {}", "Can I set the password to {} now?"),
    *("(client secret: {})", "login --password {} now", '{{"apiKey": "{}"}}'),
    *("登录密码 {}，帮我看看", "密码{}登不上", "密码已重置为{}。", "新密码：“{}”", "密钥是 {}"),
]


def redact(value, redactor=REDACTOR):
    return redactor.value(value, Placeholders())


@pytest.mark.parametrize("label", LABELS)
def test_a_labelled_secret_is_replaced_whole(label):
    assert {redact(label.format(secret)) for secret in SECRETS} == {label.format("[KEY_1]")}


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("短信验证码402817收不到", "短信验证码[KEY_1]收不到"),
        ("Your verification code is 771204.", "Your verification code is [KEY_1]."),
        ("PIN 4821, CVV: 305", "PIN [KEY_1], CVV: [KEY_2]"),
        ("My password is marigold.", "My password is [KEY_1]."),
        ('passphrase = "correct horse battery"', 'passphrase = "[KEY_1]"'),
        ("/v1?key=7c1e9b2a4f6d8e0a3b5c&page=2", "/v1?key=[KEY_1]&page=2"),
        ("/cb?access_token=ya29.a0Af-H6&state=x", "/cb?access_token=[KEY_1]&state=x"),
        ("Server=db;Password=t0pS3cret;Database=x", "Server=db;Password=[KEY_1];Database=x"),
        ("Cookie: lang=en; sid=31d4d96e\nHost: x", "Cookie: [KEY_1]\nHost: x"),
        ("加我微信lucky_cat7，或QQ：88421507", "加我微信[ACCOUNT_1]，或QQ：[ACCOUNT_2]"),
        ("Passport number: X4471920", "Passport number: [NATIONAL_ID_1]"),
        ("Date of birth: 3 May 1984.", "Date of birth: [BIRTH_DATE_1]."),
        ("My name is Ada Quill. Hi Ada!", "My name is [NAME_1]. Hi [NAME_1]!"),
        ("收件人：周小满，地址：样例市样例路9号", "收件人：[NAME_1]，地址：[ADDRESS_1]"),
        ("My address is 9 Elm St. Apt 4, Dover. Bye", "My address is [ADDRESS_1]. Bye"),
        ("Send it to 18 West Mill Road, Flat 2, please", "Send it to [ADDRESS_1], please"),
        ("送到样例市东城区样例街12号2单元501就行", "送到[ADDRESS_1]就行"),
        ("Surname: Quill, id ada_quill_7", "Surname: [NAME_1], id ada_[NAME_1]_7"),
        ("Password: Gr33n!x. Gr33n!x is weak.", "Password: [KEY_1]. [KEY_1] is weak."),
    ],
)
def test_labelled_values(text, redacted):
    assert redact(text) == redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        'password = input("Password: ")\nsecret = os.environ["APP_SECRET"]',
        "const token = await auth.getToken();\nconst apiKey = process.env.API_KEY;",
        "def login(password: str, token: Optional[str] = None):\n    self.password = password",
        "def send(cookies: RequestsCookieJar, credentials: AwsCredentials): ...",
        'class AdminApiKey(Base):\n    """One key of an admin."""',
        "| Token | Meaning |\n| First name | Last name |\nfn token() -> Token",
        "User: Thank You! Customer: Does Azure Backup work?\n客户：高兴。",
        "MODEL_FULLNAME = 'shop.models.Order'",
        "Args:\n    first_name: The given one.\nuser_pass = '%s:%s' % pair",
        "connect(user=user, password=db_password, token=cfg.token2)",
        "let secret: Vec<u8> = base64::decode(raw)?; let token = lexer.next_token();",
        'API_KEY=$API_KEY PASSWORD="${DB_PASS}" TOKEN=<your-token> SECRET=your_secret_here',
        'headers = {"Authorization": f"Bearer {token}"}\nurl = f"db://{user}:{password}@host"',
        "if password == stored_hash:\n    first_name = row[0]\n    address = 0x7ffe01",
        "time_to_first_token: 1234.5, eos_token = '<|end|>', max_token=128000, token: 15496",
        "The password is incorrect. Your password is stored as a hash. Password: ********",
        "密码为8-20位，验证码5分钟内有效，地址是否正确？姓名是必填项。",
        "The secret is patience. The IP address is wrong. Product name: Trail Runner",
    ],
)
def test_code_and_prose_are_left_alone(text):
    assert redact(text) == text


def test_a_fields_value_is_replaced_in_every_text_of_its_case():
    booked = {"guest": {"name": "Omar Vale", "dob": "1984-05-03"}, "room": {"name": "Sea View"}}
    case = Case(
        input="I am Ines Park, and I will park at 7 Mill Lane. Book for omar vale too.",
        steps=[{"name": "book", "input": {"note": "for INES PARK"}, "output": json.dumps(booked)}],
        output="Done, Ines. Omar has the Sea View. Parking is free.",
        metadata={"customerName": "Ines Park", "address": {"line": "7 Mill Lane", "country": "UK"}},
    )
    shown = REDACTOR.case(case)
    assert shown.input == "I am [NAME_1], and I will park at [ADDRESS_1]. Book for [NAME_2] too."
    assert shown.output == "Done, [NAME_1]. [NAME_2] has the Sea View. Parking is free."
    assert shown.steps[0].arguments == {"note": "for [NAME_1]"}
    assert json.loads(shown.steps[0].content)["guest"] == {
        "name": "[NAME_2]",
        "dob": "[BIRTH_DATE_1]",
    }
    assert shown.metadata["address"] == {"line": "[ADDRESS_1]", "country": "UK"}
    assert REDACTOR.case(shown) == shown
    assert REDACTOR.case(Case(input="Ines Park")).input == "Ines Park"


def test_a_chinese_name_is_found_in_escaped_json():
    case = Case(input="Q", context=json.dumps({"收货人": "周小满"}), output="周小满您好")
    shown = REDACTOR.case(case)
    assert (json.loads(shown.context[0]), shown.output) == ({"收货人": "[NAME_1]"}, "[NAME_1]您好")


def test_what_stands_inside_a_secret_field_is_secret():
    logged = {
        "passwords": {"before": "tulip", "after": "daisy", "changed_at": "today"},
        "access_keys": ["qwer", "asdf"],
        "form": [{"name": "Authorization", "value": "zxcv"}, {"name": "Accept", "value": "text/x"}],
        "shipping_address.city": "Dover",
    }
    assert redact(logged) == {
        "passwords": {"before": "[KEY_1]", "after": "[KEY_2]", "changed_at": "today"},
        "access_keys": ["[KEY_3]", "[KEY_4]"],
        "form": [{"name": "Authorization", "value": "[KEY_5]"}, logged["form"][1]],
        "shipping_address.city": "[ADDRESS_1]",
    }


def test_fields_that_only_sound_private_are_left_alone():
    logged = {
        "timeToFirstToken": 48213,
        "cost_per_token": "0.00002",
        "token": {"prompt": 12000},
        "logprobs": [{"token": "Hello", "logprob": -0.1}],
        "model_name": "Big Model",
        "server_address": "eu-west",
        "customer": {"tier": "Gold Plus"},
        "properties": {"first_name": {"type": "string", "description": "Given name"}},
        "form": {"password": "Password", "phone": "Pixel"},
    }
    assert redact(logged) == logged


def test_a_user_names_more_fields(cli, write):
    row = {"input": "I am M-5521 from Acme", "output": "Hi M-5521", "memberNo": "M-5521"}
    write("judgepack.yaml", {"redact": {"fields": ["member_no"]}})
    logs = write("logs.jsonl", [row | {"单位": "Acme"}])
    cli("sample", logs, "--out", "set.jsonl", "--redact-field", "单位")
    [case] = read_cases("set.jsonl")
    assert (case.input, case.output) == ("I am [MEMBER_NO_1] from [单位_1]", "Hi [MEMBER_NO_1]")


@given(st.lists(st.sampled_from([*LABELS, "a@example.com", "13800138000", "and", "[", "]"])))
def test_a_redacted_text_stands_for_its_own_text(parts):
    text = "start " + " ".join(part.format(SECRETS[0]) for part in parts) + " end"
    assert stands_for(redact(text), text)
    assert not stands_for(redact(text), text + "!")


@pytest.mark.parametrize(
    "piece",
    [
        *("password=", "token: a.", 'password: "', "name: Aa ", "地址是市", '{"', "pwd:a(", "a_"),
        *("curl ", "1 Aa ", "市区", "pwd|"),
        *("address: 1 A", "cookie: a=b; ", "key=", "://a:", " ", "pwd: \n", "secret is to "),
    ],
)
def test_time_grows_in_step_with_the_text(piece):
    def seconds(size):
        started = time.process_time()
        text = piece * (size // len(piece))
        redact({"input": f"password: {text}", "address": text, "secret": text})
        return time.process_time() - started

    assert seconds(40_000) < 8 * seconds(10_000) + 0.2
