"""What this machine can compute quickly."""

import torch


def has_native_bfloat16(device: str) -> bool:
    """Emulated bfloat16 is far slower than single precision."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
