"""The kinds of evidence. A new kind is a new folder, and a line here."""

from analyzer.evidence.gaze.kind import KIND as GAZE
from analyzer.evidence.liarornot.kind import KIND as LIARORNOT
from analyzer.evidence.play.kind import KIND as PLAY

KINDS = (GAZE, LIARORNOT, PLAY)
OWN_TABLES = {name: table for kind in KINDS for name, table in kind.tables.items()}
