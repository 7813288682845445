"""Opening ONNX graphs."""

import logging
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime

from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.cores import thread_count

log = logging.getLogger(__name__)

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def usable(runtime: Runtime, model: str) -> Runtime:
    """The runtime, or else the CPU with a warning, if onnxruntime cannot use its device."""
    if runtime.device == "cpu" or (runtime.device.startswith("cuda") and _has_cuda(runtime)):
        return runtime
    log.warning(
        "%s runs on the CPU, because onnxruntime cannot use %s here. "
        "For an NVIDIA GPU, install onnxruntime-gpu in its place.",
        model,
        runtime.device,
    )
    return replace(runtime, device="cpu")


def _has_cuda(runtime: Runtime) -> bool:
    """A build with CUDA may still lack a library or the device, so try it."""
    if CUDA not in onnxruntime.get_available_providers():
        return False
    from onnx.parser import parse_model

    onnxruntime.preload_dlls()
    header = '<ir_version: 8, opset_import: ["": 17]>'
    probe = parse_model(f"{header} probe (float[1] x) => (float[1] y) {{ y = Neg(x) }}")
    try:
        return CUDA in open_session(probe.SerializeToString(), runtime).get_providers()
    except RuntimeError:
        return False


def _providers(device: str) -> list[Any]:
    kind, _, index = device.partition(":")
    # The default would time every convolution algorithm again for each length of input.
    cuda = CUDA, {"device_id": index or "0", "cudnn_conv_algo_search": "HEURISTIC"}
    return [cuda, CPU] if kind == "cuda" else [CPU]


@cache
def _share_working_memory() -> None:
    """By default each session keeps the most that it ever needed, though they run in turn."""
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def open_session(path: Path | bytes, runtime: Runtime) -> onnxruntime.InferenceSession:
    _share_working_memory()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.intra_op_num_threads = thread_count(runtime)
    # Sessions take turns, so one that kept spinning would hold the cores that the next one needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Every window has another length, so a pattern would be planned and kept for each.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    # After an error on the GPU it would go on with the CPU, and takes would name the wrong device.
    providers = _providers(runtime.device)
    return onnxruntime.InferenceSession(path, options, providers, enable_fallback=False)
