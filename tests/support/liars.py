"""Simulated faces and voices for LiarOrNot, with a tell planted in chosen channels."""

import numpy as np

from analyzer.engine.core import Close
from analyzer.engine.second import Second
from analyzer.sources.formats import recording
from analyzer.sources.simulation.game import simulate
from bridge.messages import Event, Face, Roster, Seat, Voice

FRAMES = 3  # a second
UNITS = ("au04", "au09", "au12", "au25", "au45")


def roster_of(n, **settings):
    return Roster(meeting="m", participants=[Seat(id=f"P{i + 1}") for i in range(n)], **settings)


def face(units=None, frames=FRAMES, **series):
    series = {"yaw_deg": [0.0] * frames, "pitch_deg": [0.0] * frames} | series
    return Face(t_s=[i / frames for i in range(frames)], units=units or {}, **series)


def voice(mfcc):
    return Voice(probability=[1.0] * 10, level_db=[-20.0] * 10, mfcc=mfcc)


def second_of(index, faces, *, voices=None, speaking=None, looks=None):
    n = len(faces)
    ids = tuple(roster_of(n).ids)
    events = [
        Event(participant=id_, second=index, face=seen, voice=heard)
        for id_, seen, heard in zip(ids, faces, voices or [None] * n, strict=True)
    ]
    return Second(
        index=index,
        ids=ids,
        events=events,
        present=np.ones(n, bool),
        looks=np.full((n, n + 2), np.nan) if looks is None else looks,
        speaking=np.array(speaking or [np.nan] * n, float),
        calibration=np.full(n, np.nan),
        suspects=np.ones(n, bool),
    )


def acted_game(seed, tells=(), *, players=5, seconds=75, gaze=True, **settings):
    """Return a roster, each second's events and who deceives.

    A deceiver's tells may be "smile", "appearance" and "mfcc".
    """
    game = simulate(seed, players=players, seconds=seconds, effect=0)
    rng = np.random.default_rng([seed, 1])
    habits = rng.normal(0, 0.03, (players, len(UNITS)))
    batches = list(game.events())
    for batch in batches:
        for event, habit, deceives in zip(batch, habits, game.deceiver, strict=True):
            shift = {name: deceives * (name in tells) for name in ("smile", "appearance", "mfcc")}
            units = rng.normal(0.3 + habit, 0.1, (FRAMES, len(UNITS)))
            units[:, UNITS.index("au12")] += 0.15 * shift["smile"]
            event.face = face(
                dict(zip(UNITS, units.clip(0, 1).T.round(3).tolist(), strict=True)),
                yaw_deg=rng.normal(0, 10, FRAMES).round(1).tolist() if gaze else [],
                pitch_deg=rng.normal(0, 5, FRAMES).round(1).tolist() if gaze else [],
                appearance=rng.normal(0.4 * shift["appearance"], 1, 6).round(3).tolist(),
            )
            if event.speaking:
                event.voice = voice(rng.normal(0.5 * shift["mfcc"], 1, (2, 4)).round(2).tolist())
            if not gaze:
                event.looks_at = None
    roster = roster_of(players, simulated=True, layout="table" if gaze else "call", **settings)
    return roster, batches, game.deceiver


def write_game(path, roster, batches):
    inputs = [item for index, batch in enumerate(batches) for item in (*batch, Close(index))]
    with path.open("wb") as file:
        recording.write_recording(file, [roster, *inputs])


def write_games(folder, seeds, tells=(), **options):
    """Write a data set: a recording for each seed, and labels.csv."""
    folder.mkdir(exist_ok=True)
    rows = ["game,participant,deceiver"]
    for seed in seeds:
        roster, batches, deceiver = acted_game(seed, tells, **options)
        write_game(folder / f"game{seed}.jsonl", roster, batches)
        rows += [f"game{seed},{id_},{int(d)}" for id_, d in zip(roster.ids, deceiver, strict=True)]
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder
