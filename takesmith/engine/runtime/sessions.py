"""Opening ONNX graphs."""

from pathlib import Path

import onnxruntime
from joblib import cpu_count

from takesmith.engine.runtime import Runtime


def thread_count(runtime: Runtime) -> int:
    return runtime.threads or cpu_count(only_physical_cores=True)


def open_session(path: Path | bytes, runtime: Runtime) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count(runtime)
    # Sessions take turns, so one that kept spinning would hold the cores that the next one needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Every window has another length, so a pattern would be planned and kept for each.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
