"""Who looks at whom and who speaks, with interaction networks and hidden-role scores."""

import importlib
import os
from typing import TYPE_CHECKING

# onnxruntime reports usage unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = ["Analysis", "analyze"]

if TYPE_CHECKING:
    from analyzer.api import Analysis, analyze
else:

    def __getattr__(name):
        """Import the API on first use: pandas would slow down every command and worker."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("analyzer.api"), name)
