"""Sources of events: meeting files, videos, look-at tables and recordings."""
