"""Consistency as a training signal. This is the only module of the package that needs PyTorch.

Logits hold one choice's options in their last dimension: A, B and then any others, such as TIE.
Each loss is a scalar, averaged over the leading dimensions, in at least single precision.
"""

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "The consistency loss needs PyTorch. Install it: pip install 'judgepack[torch]'"
    ) from error
from torch import Tensor

# Stands in for infinity, so that a masked option gives 0 and not 0 times infinity.
_HUGE = 1e30


def consistency_loss(logits_a: Tensor, logits_b: Tensor) -> Tensor:
    """Half the sum of the two KL divergences between two views of the same choices."""
    _require_alike(logits_a, logits_b)
    return multi_view_loss(torch.stack([_widened(logits_a), _widened(logits_b)], dim=-2))


def unswap(logits: Tensor, swapped: Tensor | bool = True) -> Tensor:
    """Exchange A and B where `swapped`, so that an option means one answer in every view."""
    exchanged = logits[..., [1, 0, *range(2, logits.shape[-1])]]
    return torch.where(torch.as_tensor(swapped, device=logits.device)[..., None], exchanged, logits)


def multi_view_loss(logits: Tensor) -> Tensor:
    """`consistency_loss` averaged over every two views. The shape is (..., views, options)."""
    if logits.ndim < 2 or (views := logits.shape[-2]) < 2:
        raise ValueError(f"Give two views or more, as (..., views, options), not {_shape(logits)}.")
    logs = _log_probabilities(logits)
    # The mean over all pairs of views is the covariance of p and log p, which takes linear time.
    spread = _centred(logs.exp()) * _centred(logs)
    return _mean(spread.sum(dim=(-2, -1))) / (views - 1)


def transitivity_loss(logits_ab: Tensor, logits_bc: Tensor, logits_ca: Tensor) -> Tensor:
    """The chance that verdicts drawn on a-b, b-c and c-a form a cycle, either way round."""
    _require_alike(logits_ab, logits_bc, logits_ca)
    ring = sum(map(_log_probabilities, (logits_bc, logits_ca)), _log_probabilities(logits_ab))
    return _mean(ring[..., :2].exp().sum(dim=-1))


def anchor_loss(logits: Tensor, reference: Tensor, temperature: float = 0.1) -> Tensor:
    """A loss against collapse into always TIE or never deciding, which the others reward.

    `reference` holds the untrained model's logits for the same (..., views, options). Their mean
    over both orders cancels its position bias and leaves its preference, however faint. This is the
    KL divergence of each view from that preference, sharpened by `temperature`.
    """
    _require_alike(logits, reference)
    if temperature <= 0:
        raise ValueError(f"The temperature must be above 0, not {temperature}.")
    preference = _log_probabilities(reference.detach()).mean(dim=-2, keepdim=True)
    target = _log_probabilities(preference / temperature)
    return _mean((target.exp() * (target - _log_probabilities(logits))).sum(dim=-1))


def _widened(logits: Tensor) -> Tensor:
    return logits.to(torch.promote_types(logits.dtype, torch.float32))


def _log_probabilities(logits: Tensor) -> Tensor:
    return _widened(logits).clamp(-_HUGE, _HUGE).log_softmax(dim=-1)


def _centred(views: Tensor) -> Tensor:
    # Subtract the first view, so that equal views give exactly 0 however large they are.
    offsets = views - views[..., :1, :]
    return offsets - offsets.mean(dim=-2, keepdim=True)


def _mean(losses: Tensor) -> Tensor:
    """The mean, or 0 for an empty batch, such as one that happens to hold no triple."""
    return losses.sum() / max(losses.numel(), 1)


def _shape(logits: Tensor) -> str:
    return str(tuple(logits.shape))


def _require_alike(*logits: Tensor) -> None:
    # Broadcasting would quietly compare choices that have nothing to do with each other.
    if len({each.shape for each in logits}) > 1:
        raise ValueError(f"The logits must have one shape, not {', '.join(map(_shape, logits))}.")
