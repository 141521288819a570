"""Everything after the meeting, computed from its timeline."""
