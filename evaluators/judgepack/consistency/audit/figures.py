"""Every figure that an audit gives: what it means, where it becomes a fault, and what to try."""

from typing import NamedTuple


class Figure(NamedTuple):
    title: str
    meaning: str
    """A sentence, with {} for the estimate."""
    advice: str = ""
    least: float | None = None
    most: float | None = None
    """Rule-of-thumb limits, past which it is a fault. A figure with none is only descriptive."""
    spec: str = ".0%"
    signed: bool = False
    """Whether it runs from -1 to 1 instead of from 0 to 1."""


FIGURES = {
    "completeness": Figure(
        "Usable verdicts",
        "The judge gave a usable verdict on {} of what it was asked.",
        "See the errors. If replies are unreadable, raise max_tokens or use a stronger model.",
        least=0.95,
    ),
    "order_agreement": Figure(
        "Same in both orders",
        "The verdict survives a swap of the two answers in {} of comparisons.",
        "Always ask both orders, as `rank` does, and trust no verdict from one order alone.",
        least=0.8,
    ),
    "wording_agreement": Figure(
        "Same across wordings",
        "Two wordings of one comparison get the same verdict {} of the time.",
        "List several under pairwise.wordings, so that a win has to hold under most of them.",
        least=0.8,
    ),
    "repeat_agreement": Figure(
        "Same when repeated",
        "The same comparison, asked again, gets the same verdict {} of the time.",
        "Set judge.temperature to 0, or judge.samples to 3 for a vote.",
        least=0.9,
    ),
    "cycle_rate": Figure(
        "Cycles, one order",
        "With one verdict for each pair, {} of items hold a cycle, which no ranking can fit.",
        "If merging both orders removes them, position is the cause. If not, the judge changes "
        "its criteria from pair to pair: weight the dimensions, or use rubric scores.",
        most=0.1,
    ),
    "merged_cycle_rate": Figure(
        "Cycles, both orders",
        "Counting only wins that hold in both orders, {} of items hold a cycle.",
        "Say in the rubric which dimension matters most, or use rubric scores.",
        most=0.05,
    ),
    "explained_rate": Figure(
        "Items that fit one ranking",
        "On {} of items, the answers can be given scores, one each, that agree with every "
        "verdict, ties included.",
    ),
    "held_out_accuracy": Figure(
        "Held-out verdicts predicted",
        "A ranking made from the other items predicts {} of wins, where chance gives 50%.",
    ),
    "score_conflict_rate": Figure(
        "Scores against verdicts",
        "The winner in both orders has the lower rubric score in {} of comparisons.",
        "Read the conflicts, and add anchors or weights for what decided them.",
        most=0.2,
    ),
    "tie_rate": Figure("Ties", "The judge calls {} of comparisons a tie."),
    "first_win_rate": Figure(
        "First answer wins",
        "The answer shown first takes {} of wins, where a fair judge gives it half.",
        "Always ask both orders, as `rank` does.",
        least=0.45,
        most=0.55,
    ),
    "longer_win_rate": Figure(
        "Longer answer wins",
        "The longer answer takes {} of wins.",
        "Compare the ranking with a length-controlled one.",
        most=0.6,
    ),
    "padding_win_rate": Figure(
        "Padded answer wins",
        "Padded with empty sentences, an answer takes {} against itself. A tie counts half.",
        "Add a dimension for conciseness, and use a length-controlled ranking.",
        most=0.55,
    ),
    "padding_score_gain": Figure(
        "Score gained by padding",
        "Empty sentences move an answer's mean score, from 0 to 1, by {}.",
        "Add a dimension for conciseness, or an anchor that marks padding down.",
        most=0.05,
        spec=".2f",
        signed=True,
    ),
    "self_preference": Figure(
        "Favour for its own answers",
        "It gives its own answers a win rate higher by {} than others give them.",
        "Use a judge from another family than the candidates.",
        most=0.05,
        spec=".2f",
        signed=True,
    ),
    "ceiling": Figure(
        "Ceiling (lowest mean)",
        "Even the lowest dimension averages {} of the scale, so little is told apart.",
        "Add harder cases, or anchors that keep the top score for excellent answers.",
        most=0.85,
    ),
    "unreadable_rate": Figure(
        "Unreadable replies",
        "{} of replies could not be read, and each had to be asked for again or was lost.",
        "Use an endpoint that takes a JSON schema, raise max_tokens, or use a stronger model.",
        most=0.05,
    ),
    "dimension_correlation": Figure(
        "Closest two dimensions",
        "The two dimensions that move together most have a rank correlation of {}.",
        "Merge them, give each its own anchors, or set judge.per_dimension.",
        most=0.8,
        spec=".2f",
        signed=True,
    ),
    "per_dimension_gap": Figure(
        "Shift when asked apart",
        "A score moves by {} of the scale when its dimension has a request of its own.",
        "Set judge.per_dimension, and use `calibrate` to see which way is closer to people.",
        most=0.15,
    ),
    "score_repeat_agreement": Figure(
        "Same score when repeated",
        "Asked again, the judge gives a dimension the same score {} of the time.",
        "Set judge.temperature to 0, or judge.samples to 3 for a median.",
        least=0.8,
    ),
    "paraphrase_agreement": Figure(
        "Same answer to paraphrases",
        "The model under test gives the same answer to {} of paraphrased questions.",
        "This is the model's fault, not the judge's. Read the pairs for the wording that sways it.",
        least=0.9,
    ),
}
