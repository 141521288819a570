"""Turn the outside into pictures, sound or events."""
