"""After the meeting: its history, tables, networks, exports and the HTML report."""
