"""Players' phones as cameras: the page that they open, and their pictures and sound."""
