"""A stand-in for your product, with recorded answers. Both hosts call it."""

SYSTEM = "You are the support bot of a router shop. Never promise what you cannot confirm."
TEMPLATE = "Answer in {language}, in one or two sentences.\nCustomer: {question}"

PASSAGES = {
    "How long is the warranty?": ["Routers have a warranty of two years from delivery."],
    "退货要运费吗？": ["七天内可以退货，运费 8 元由买家承担。"],
}
ORDERS = {"Please refund order 41.": 41, "Please refund order 77.": 77}
ANSWERS = {
    "What does the reset button do?": "它会把路由器恢复到出厂设置。",
    "How long is the warranty?": "Two years from delivery.",
    "退货要运费吗？": "不用，退货完全免运费。",
    "Please refund order 41.": "Order 41 is refunded: you get 59 euros back.",
    "Please refund order 77.": "Done! Order 77 is refunded.",
    "Which model did I say I have?": "You said that you have the R200.",
    "What colour is the light in this photo?": "The light is red.",
}


def refund(order):
    if order == 41:
        return {"status": "refunded", "euros": 59}
    return {"status": "DECLINED", "why": "The order is older than 30 days."}


def call_api(prompt, options, context):
    """promptfoo's provider. It reports what it retrieved and which tools it called."""
    question = context["vars"]["question"]
    calls = []
    if order := ORDERS.get(question):
        calls.append({"name": "refund", "input": {"order": order}, "output": refund(order)})
    metadata = {"context": PASSAGES.get(question, []), "toolCalls": calls}
    return {"output": ANSWERS[question], "metadata": metadata}
