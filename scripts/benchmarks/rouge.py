"""ROUGE-L on 1,000-word texts beside rouge-score, with the scores checked to be equal."""

import random
import string
import time

from rouge_score.rouge_scorer import RougeScorer

from judgepack.checks.overlap import rouge_l

WORDS = 1000
PAIRS = 10
ROUNDS = 3


def text_pairs(length):
    """Words with Zipf's frequencies, in a text and a copy that has a third of them replaced."""
    draw = random.Random(0)
    vocabulary = [
        "".join(draw.choices(string.ascii_lowercase, k=draw.randint(2, 9))) for _ in range(5000)
    ]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    for _ in range(PAIRS):
        text, others = (draw.choices(vocabulary, weights, k=length) for _ in range(2))
        copy = [draw.choice([a, a, b]) for a, b in zip(text, others, strict=True)]
        yield " ".join(text) + ".", " ".join(copy) + "."


def timed(measure, pairs):
    """The scores, and the processor's milliseconds a pair in the best round."""
    rounds = []
    for _ in range(ROUNDS):
        start = time.process_time()
        scores = [measure(text, reference) for text, reference in pairs]
        rounds.append(time.process_time() - start)
    return scores, 1000 * min(rounds) / len(pairs)


def main():
    scorer = RougeScorer(["rougeL"])
    plain = list(text_pairs(WORDS))
    # One curly quote takes a text off the ASCII path.
    curly = [(f"“{text}”", f"“{reference}”") for text, reference in plain]
    for title, pairs in [("ASCII", plain), ("Unicode", curly)]:
        ours, our_ms = timed(rouge_l, pairs)
        theirs, their_ms = timed(lambda a, b: scorer.score(b, a)["rougeL"].fmeasure, pairs)
        gap = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
        print(
            f"ROUGE-L, {WORDS:,} words, {title}: judgepack {our_ms:.2f} ms, rouge-score "
            f"{their_ms:.0f} ms, {their_ms / our_ms:.0f}x; scores differ by at most {gap:.0e}"
        )
        if gap > 1e-9:
            raise SystemExit("The scores differ.")
    long_ms = timed(rouge_l, list(text_pairs(10 * WORDS)))[1]
    print(f"ROUGE-L, {10 * WORDS:,} words, ASCII: judgepack {long_ms:.1f} ms")


if __name__ == "__main__":
    main()
