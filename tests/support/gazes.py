"""Simulated heads and eyes with continuous angles and noise. They back no accuracy claim."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from msgspec.structs import replace

from analyzer.engine.attention.table import Reading, TableAttention
from bridge.messages import Event, Face, Roster, Seat

SCREEN, AWAY = -1, -2
TICKS, FPS = 3, 10  # script rows and frames a second


@dataclass
class Sitter:
    offset_deg: float = 0.0  # of the camera
    head_share: float = 0.7  # of a turn; the eyes do the rest
    eye_gain: float = 0.8  # how much of the eyes' turn the tracker sees
    limit_deg: float = 150.0  # where the measured head turn levels off
    level_deg: float = 10.0  # the pitch of a look at a person
    drop_deg: float = 25.0  # from there to the screen

    @classmethod
    def random(cls, rng):
        ranges = [(-20, 20), (0.5, 0.9), (0.4, 1.1), (65, 200), (-10, 25), (20, 35)]
        return cls(*(rng.uniform(*limits) for limits in ranges))


def roster_of(n, **settings):
    seats = [Seat(id=f"P{seat + 1}") for seat in range(n)]
    return Roster(meeting="simulated", participants=seats, **settings)


def seated(layout, positions, cameras=None, **settings):
    places = zip(positions, cameras or [None] * len(positions), strict=True)
    seats = [Seat(id=f"P{i + 1}", position=p, camera=c) for i, (p, c) in enumerate(places)]
    return Roster(meeting="m", participants=seats, layout=layout, **settings)


def bearings(positions, fronts):
    """Return [n, n] degrees to the right of the line from each position to its front."""
    places, fronts = (np.array(points) @ [1, 1j] for points in (positions, fronts))
    return -np.angle((places - places[:, None]) / (fronts - places)[:, None], deg=True)


def round_table(n):
    """Return [n, n] bearings, above 0 to the right."""
    return 180 * ((np.arange(n) - np.arange(n)[:, None]) % n) / n - 90


def conversation(n, seconds, rng, avoid=(), watching=0.4):
    """Return [tick, seat] targets and speaking. `avoid` holds (who, whom) pairs.

    `watching` is the share of looks that the speaker draws, up to 0.75.
    """
    speaker = np.repeat(rng.integers(n, size=seconds), 5 * TICKS)[: seconds * TICKS]
    targets = np.zeros((len(speaker), n), int)
    for seat in range(n):
        options = [other for other in range(n) if other != seat and (seat, other) not in avoid]
        for tick, talking in enumerate(speaker):
            if tick == 0 or rng.random() < 0.25:
                kind = rng.random()
                if kind < 0.25 or not options:
                    target = SCREEN if kind < 0.2 else AWAY
                else:
                    target = (
                        talking
                        if kind < 0.25 + watching and talking in options
                        else rng.choice(options)
                    )
            targets[tick, seat] = target
    return targets, speaker[:, None] == np.arange(n)


def guided(n):
    """Return [tick, seat] targets of obedient people and each second's prompt, to the verdicts."""
    asked = np.repeat([*range(n), SCREEN], 4)
    targets = np.repeat([*asked, SCREEN, SCREEN], TICKS)[:, None]
    prompts = [f"P{target + 1}" if target >= 0 else "screen" for target in asked]
    return np.where(targets == np.arange(n), SCREEN, targets), [*prompts, None, None]


def faces(targets, bearings_deg, sitter, rng):
    """Return a Face a second for one person's [tick] targets and [n] bearings."""
    starts = np.flatnonzero(np.diff(targets, prepend=-3))
    aims = np.column_stack([bearings_deg[np.maximum(targets[starts], 0)], np.zeros(len(starts))])
    aims += rng.normal(0, [3, 2], (len(bearings_deg) + 2, 2))[targets[starts]]  # off the plan
    aims[targets[starts] == SCREEN] = 0, -sitter.drop_deg
    for look in np.flatnonzero(targets[starts] == AWAY):
        side = rng.choice([-1, 1]) * rng.uniform(30, 70), rng.uniform(-45, -20)
        aims[look] = side if rng.random() < 0.5 else (rng.uniform(-60, 60), rng.uniform(18, 40))
    look = np.searchsorted(starts, np.arange(len(targets) * FPS // TICKS) * TICKS // FPS, "right")
    gaze = aims[look - 1]
    goal = (aims * rng.normal(sitter.head_share, 0.08, (len(aims), 1)))[look - 1]
    head = np.column_stack(  # the eyes arrive first and the head follows
        [np.convolve(axis, [0.4, 0.3, 0.2, 0.1])[: len(axis)] for axis in goal.T]
    )
    eyes = sitter.eye_gain * (gaze - head) + rng.normal(0, 4, head.shape)
    head += rng.normal(0, 3, aims.shape)[look - 1] + rng.normal(0, 1.5, head.shape)
    yaw = sitter.limit_deg * np.tanh((head[:, 0] + sitter.offset_deg) / sitter.limit_deg)
    eyes = np.where(rng.random((len(eyes), 1)) < 0.05, None, eyes)  # blinks
    columns = np.column_stack([yaw, head[:, 1] + sitter.level_deg, eyes]).reshape(-1, FPS, 4)
    names = ("yaw_deg", "pitch_deg", "eye_yaw_deg", "eye_pitch_deg")
    times = [frame / FPS for frame in range(FPS)]
    return [Face(t_s=times, **dict(zip(names, c.T.tolist(), strict=True))) for c in columns]


def events_of(faces_by_seat, speaking):
    """Return a list of events a second, with ready speech from [tick, seat]."""
    shares = speaking.reshape(-1, TICKS, speaking.shape[1]).mean(axis=1).tolist()
    return [
        [
            Event(participant=f"P{seat + 1}", second=second, face=face, speaking=share)
            for seat, (face, share) in enumerate(zip(table, shares[second], strict=True))
        ]
        for second, table in enumerate(zip(*faces_by_seat, strict=True))
    ]


def simulated_events(targets, speaking, rng, bearings_deg=None, sitters=None):
    n = targets.shape[1]
    bearings_deg = round_table(n) if bearings_deg is None else bearings_deg
    sitters = sitters or [Sitter.random(rng) for _ in range(n)]
    seats = zip(targets.T, bearings_deg, sitters, strict=True)
    return events_of([faces(*seat, rng) for seat in seats], speaking)


def in_mirror(event):
    """Return the event as a mirrored camera would give it."""
    if not event.face:
        return event
    angles = {name: getattr(event.face, name) for name in ("yaw_deg", "eye_yaw_deg")}
    flipped = {name: [value and -value for value in values] for name, values in angles.items()}
    return replace(event, face=replace(event.face, **flipped))


def judged(looks, targets):
    """Return [second, seat]: whether the likeliest target is right; NaN if the look changed."""
    n = targets.shape[1]
    columns = np.where(targets < 0, n - 1 - targets, targets).reshape(-1, TICKS, n)
    right = (np.nan_to_num(looks).argmax(axis=2) == columns[:, 0]) & ~np.isnan(looks[..., 0])
    return np.where((columns == columns[:, :1]).all(axis=1), right, np.nan)


def readings(roster, events, prompts=()):
    """Read every second, and return one Reading whose arrays begin with the second."""
    attention = TableAttention(roster)
    seconds = [attention.read(*second) for second in zip_longest(events, prompts)]
    return Reading(*map(np.array, zip(*seconds, strict=True)))
