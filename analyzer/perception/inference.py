"""ONNX models, run on one thread."""

from pathlib import Path
from typing import Any


def onnx_session(model: Path | bytes) -> Any:
    import onnxruntime  # 30 MB, so only for those who need it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 4  # a fault is raised, and need not be printed too
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def onnx_errors() -> tuple[type[Exception], ...]:
    """Return what onnxruntime raises for a model that it cannot load or run."""
    from onnxruntime.capi import onnxruntime_pybind11_state as state

    loading = state.NoSuchFile, state.InvalidProtobuf, state.InvalidGraph, state.NotImplemented
    return *loading, state.Fail, state.InvalidArgument, state.RuntimeException
