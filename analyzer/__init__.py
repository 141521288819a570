"""Who looks at whom and who speaks, with interaction networks and hidden-role scores."""

import os

# onnxruntime reports usage unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
