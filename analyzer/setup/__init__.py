"""Say what a meeting is: the meeting file, sheets, `init` and `check`."""
