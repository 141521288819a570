"""The table with a row for each analysed frame and person."""

import math
from array import array
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from bridge.messages import Event, Roster

SERIES = {
    "yaw_deg": "Head turn in degrees; 0 faces the camera, above 0 is their right.",
    "pitch_deg": "Head tilt in degrees; above 0 is up.",
    "roll_deg": "Head lean in degrees; above 0 is toward their right shoulder.",
    "eye_yaw_deg": "Eye turn within the head, signed as yaw. Measured about twice a second.",
    "eye_pitch_deg": "Eye tilt within the head, signed as pitch. Measured about twice a second.",
    "x": "Head's distance right of the picture's centre, in face widths.",
    "y": "Head's distance above the picture's centre, in face widths.",
    "z": "Distance from the camera: picture width over face width.",
    "lips": "Gap between the lips, in face widths.",
}
MEANINGS = {
    "meeting": "The recording's id.",
    "participant": "The participant's id. A frame in which their face was not found has no row.",
    "second": "The second that holds the frame, as in the table of seconds.",
    "time_s": "When the frame was shown, in seconds since the meeting began.",
    **SERIES,
}
ACTION = "face_action_"


def frames_table(roster: Roster, batches: Iterable[list[Event]]) -> pd.DataFrame:
    """Return the faces' values, in the order of time and then of seats."""
    seats = {id_: seat for seat, id_ in enumerate(roster.ids)}
    columns = {name: array("d") for name in ("seat", "second", "time_s", *SERIES)}
    for event in (event for batch in batches for event in batch):
        if (face := event.face) is None:
            continue
        count, earlier = len(face.t_s), len(columns["seat"])
        values: dict[str, Sequence[float | None]] = {
            "seat": [seats[event.participant]] * count,
            "second": [event.second] * count,
            "time_s": [round(event.second + t_s, 3) for t_s in face.t_s],
            **{name: getattr(face, name) for name in SERIES},
            **{ACTION + unit: series for unit, series in face.units.items()},
        }
        for name in sorted(values.keys() - columns.keys()):
            columns[name] = array("d", [math.nan]) * earlier
        for name, column in columns.items():
            column.extend(math.nan if v is None else v for v in values.get(name) or [None] * count)
    table = pd.DataFrame({name: np.asarray(column) for name, column in columns.items()})
    table = table.astype({"seat": int, "second": int}).sort_values(["time_s", "seat"])
    table.insert(0, "participant", np.array(roster.ids, dtype=object)[table.pop("seat")])
    table.insert(0, "meeting", roster.meeting)
    return table.reset_index(drop=True)


def frames_codebook(table: pd.DataFrame) -> pd.DataFrame:
    action = "The facial action {}, from 0 (their neutral face) to 1."
    meanings = [
        MEANINGS.get(name) or action.format(name.removeprefix(ACTION)) for name in table.columns
    ]
    return pd.DataFrame({"table": "frames", "column": table.columns, "meaning": meanings})
