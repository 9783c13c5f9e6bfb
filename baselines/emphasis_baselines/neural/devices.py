"""Choose where to compute, and in which precision."""

import torch

from emphasis_scorer import InputError


def choose_device(wanted: str) -> str:
    if wanted == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "torch finds no CUDA device. Use --device cpu, "
            "or install NVIDIA's driver and a CUDA build of torch."
        )
    return wanted


def has_fast_bf16(device: str) -> bool:
    """Whether the hardware multiplies in bf16. Emulated, it is several times slower than fp32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("amx_bf16", "avx512_bf16"))
