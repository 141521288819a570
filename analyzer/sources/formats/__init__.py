"""Recordings, and other tools' formats, as feeds of events."""
