"""The graph service, the workers that feed it, and their supervision."""
