"""Where the product keeps its files."""

from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]

# A wheel carries models/ inside the package; a checkout has it beside the package.
MODELS = _PACKAGE / "_models" if (_PACKAGE / "_models").is_dir() else _PACKAGE.parent / "models"


def cache_dir() -> Path:
    return platformdirs.user_cache_path("meeting-analyzer", appauthor=False)
