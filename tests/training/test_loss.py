from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import softmax
from scipy.stats import entropy

torch = pytest.importorskip("torch", reason="PyTorch is not installed")

from judgepack.consistency.loss import (  # noqa: E402
    anchor_loss,
    consistency_loss,
    multi_view_loss,
    transitivity_loss,
    unswap,
)

A, B, TIE = 30 * torch.eye(3)


def noise(*shape):
    return torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


def test_the_worked_example():
    a, b = torch.tensor([[[0.7, 0.2, 0.1]], [[0.3, 0.5, 0.2]]]).log()
    assert consistency_loss(a, b).item() == pytest.approx(0.34156, abs=5e-6)
    assert consistency_loss(a[0] + 9, b[0]).item() == pytest.approx(0.34156, abs=5e-6)


@given(arrays(float, (2, 4, 3), elements=st.floats(-20, 20)))
def test_it_is_scipys_symmetric_divergence_averaged_over_the_batch(logits):
    p, q = softmax(logits, axis=-1)
    expected = np.mean(entropy(p, q, axis=-1) + entropy(q, p, axis=-1)) / 2
    a, b = torch.tensor(logits)
    assert consistency_loss(a, b).item() == pytest.approx(expected, abs=1e-9)
    assert consistency_loss(a, b) == consistency_loss(b, a) >= 0 == consistency_loss(a, a)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
@pytest.mark.parametrize("size", [0.01, 60_000])
def test_extreme_logits_and_half_precision_keep_value_and_gradient(dtype, size):
    logits = torch.tensor([[size, -size, 0], [-size, size, 0]], dtype=dtype, requires_grad=True)
    with torch.autocast("cpu"):
        loss = consistency_loss(*logits)
    loss.backward()
    assert loss.item() == pytest.approx(consistency_loss(*logits.double()).item(), rel=1e-3)
    assert logits.grad.isfinite().all()
    assert logits.grad[0, 0] > 0


def test_a_masked_option_is_as_if_it_were_not_there():
    logits = torch.tensor([[1, 0, -torch.inf], [0, 2, -torch.inf]], requires_grad=True)
    for loss in (multi_view_loss, lambda views: anchor_loss(views, views)):
        assert loss(logits).item() == pytest.approx(loss(logits[:, :2]).item())
        assert torch.autograd.grad(loss(logits), logits)[0].isfinite().all()


@pytest.mark.parametrize(
    "loss",
    [
        lambda logits: consistency_loss(logits[0], unswap(logits[1])),
        multi_view_loss,
        lambda logits: transitivity_loss(*logits),
        lambda logits: anchor_loss(logits, noise(3, 4, 3).flip(0), temperature=1),
    ],
)
def test_gradients_match_finite_differences(loss):
    assert torch.autograd.gradcheck(loss, noise(3, 4, 3).requires_grad_())


def test_one_answer_in_both_orders_agrees_and_one_position_does_not():
    assert consistency_loss(A, unswap(B)) == consistency_loss(TIE, unswap(TIE)) == 0
    assert consistency_loss(A, unswap(A)) > 10
    lined_up = unswap(torch.stack([A, B]).expand(5, 2, 3), torch.tensor([False, True]))
    assert (lined_up == A).all()


def test_several_views_give_the_mean_over_their_pairs():
    logits = noise(6, 5, 3)
    pairs = [consistency_loss(a, b).item() for a, b in combinations(logits.unbind(1), 2)]
    assert multi_view_loss(logits).item() == pytest.approx(np.mean(pairs))


def test_of_all_verdicts_on_a_triple_only_the_two_cycles_are_penalised():
    for verdicts in product([A, B, TIE], repeat=3):
        cyclic = verdicts[0] is verdicts[1] is verdicts[2] is not TIE
        assert transitivity_loss(*verdicts).item() == pytest.approx(float(cyclic), abs=1e-6)
    assert transitivity_loss(*torch.zeros(3, 2)).item() == pytest.approx(2 / 8)
    assert transitivity_loss(*torch.zeros(3, 0, 3)) == 0


def test_what_cannot_be_compared_is_refused():
    with pytest.raises(ValueError, match=r"\(4, 3\), \(1, 3\)"):
        consistency_loss(noise(4, 3), noise(1, 3))
    with pytest.raises(ValueError, match="two views or more"):
        multi_view_loss(noise(4, 1, 3))
    with pytest.raises(ValueError, match="temperature"):
        anchor_loss(noise(2, 3), noise(2, 3), temperature=0)


@pytest.mark.parametrize("collapsed", [TIE, torch.zeros(3)])
def test_collapse_is_a_minimum_of_the_loss_but_not_of_the_guard(collapsed):
    # Always the first answer, but by more when that is a.
    start = torch.stack([torch.tensor([2.3, 0, -1]), unswap(torch.tensor([1.7, 0, -1]))])
    views, decided = collapsed.expand(2, 3), torch.tensor([3.0, 0, -9]).expand(2, 3)
    assert multi_view_loss(views) == 0
    assert anchor_loss(views, start) > 0.5 > 0.01 > anchor_loss(decided, start)


@pytest.mark.parametrize("guarded", [True, False])
def test_a_biased_judge_keeps_its_preferences_only_with_the_guard(guarded):
    edge = noise(200)
    features = torch.stack([torch.stack([edge, -edge], 1), torch.ones(200, 2)], -1)
    weights = torch.tensor([[0.2, -0.2, 0], [1, -1, -1]], dtype=torch.float64, requires_grad=True)

    def choices():
        return unswap(features @ weights, torch.tensor([False, True]))

    start, optimizer = choices().detach(), torch.optim.AdamW([weights], 0.1, weight_decay=0.2)
    assert (start.argmax(-1) == torch.tensor([0, 1])).all()
    for _ in range(200):
        optimizer.zero_grad()
        (multi_view_loss(choices()) + guarded * anchor_loss(choices(), start)).backward()
        optimizer.step()
    assert multi_view_loss(choices()) < 0.01
    chance_of_better = choices().softmax(-1)[range(200), :, (edge < 0).long()].mean()
    assert chance_of_better > 0.8 if guarded else chance_of_better < 0.4
