"""Why a score is where it is, in a player's words.

Each step of play moves each suspicion. The move is put down to the player's own part in that
step, so a player's moves add up to their distance from the base rate.
"""

from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.evidence.play.arrays import RESULT, STEPS, TEAM, VOTE, PlayArrays
from bridge.messages import Reason

MAX_REASONS = 3
SMALLEST_EFFECT = 0.005  # anything less shows as 0%
DECIMALS = 3
OTHERS, CLEARED = "how the others played", "cleared by the fails of others"
UP, EITHER, DOWN = 1, 0, -1


class Part(NamedTuple):
    """Something that a player did in a step."""

    step: int
    did: Bools  # [T, n]
    words: str  # "{}" stands for a number of teams or missions
    noun: str
    pull: int = EITHER  # a move the other way came from what the others did in that step


def play_reasons(play: PlayArrays, path: Floats) -> list[list[Reason]]:
    """Return each player's reasons, from their suspicion [1 + 3 T, n] after each step."""
    n = path.shape[1]
    moves = np.diff(path, axis=0).reshape(-1, len(STEPS), n)
    left = np.ones(moves.shape, bool)
    reasons: list[list[Reason]] = [[] for _ in range(n)]
    others = path[-1] - path[0]
    failed = int(play.failed.sum())
    for part in _parts(play):
        did = part.did & left[:, part.step] & (moves[:, part.step] * part.pull >= 0)
        left[:, part.step] &= ~did
        effects = (moves[:, part.step] * did).sum(axis=0)
        own = np.abs(effects) >= SMALLEST_EFFECT
        others -= effects * own
        times = part.did.sum(axis=0)
        for seat in np.flatnonzero(own).tolist():
            counted = _counted(times[seat], part.noun, failed * (part.noun == "failed mission"))
            reasons[seat].append(Reason(part.words.format(counted), float(effects[seat])))
    for seat, rest in enumerate(others.tolist()):
        reasons[seat].append(Reason(OTHERS, rest))
        if path[-1, seat] == 0:
            reasons[seat] = [Reason(CLEARED, -float(path[0, seat]))]
    return reasons


def strongest(reasons: list[Reason]) -> list[Reason]:
    kept = sorted(reasons, key=lambda reason: -abs(reason.effect))[:MAX_REASONS]
    return [
        Reason(r.feature, round(r.effect, DECIMALS))
        for r in kept
        if abs(r.effect) >= SMALLEST_EFFECT
    ]


def _parts(play: PlayArrays) -> list[Part]:
    """A step goes to the first part that describes it."""
    on, led, yes, no = play.team > 0, play.leads > 0, play.votes > 0, play.votes < 0
    off = ~on & (play.playing > 0)
    went, failed = play.went[:, None], play.failed[:, None]
    clean = went & (play.fails[:, None] == 0)
    return [
        Part(RESULT, on & failed, "on {}", "failed mission", UP),
        Part(RESULT, on & clean, "on {}", "successful mission", DOWN),
        Part(RESULT, on & went & ~clean & ~failed, "on {} that survived a fail", "mission", UP),
        Part(RESULT, yes & off & failed, "helped to send {} that failed", "team", UP),
        Part(RESULT, off & failed, "left off {}", "failed mission", DOWN),
        Part(RESULT, off & clean, "left off {}", "successful mission", UP),
        Part(VOTE, yes & failed, "voted for {} that failed", "team", UP),
        Part(VOTE, no & failed, "voted against {} that failed", "team", DOWN),
        Part(VOTE, yes & clean, "voted for {} that succeeded", "team", DOWN),
        Part(VOTE, no & clean, "voted against {} that succeeded", "team", UP),
        Part(VOTE, yes & off, "voted for {} that left them out", "team"),
        Part(VOTE, yes & on, "voted for {} that included them", "team"),
        Part(VOTE, no & on, "voted against {} that included them", "team"),
        Part(VOTE, no & off, "voted against {} that left them out", "team"),
        Part(TEAM, led & failed, "proposed {} that failed", "team", UP),
        Part(TEAM, led & clean, "proposed {} that succeeded", "team", DOWN),
        Part(TEAM, led, "whom they chose for {}", "team"),
        Part(TEAM, on & ~led, "picked by others for {}", "team"),
        Part(TEAM, off & ~led, "passed over for {}", "team", UP),
    ]


def _counted(times: int, noun: str, out_of: int) -> str:
    """Return words such as "a team", "2 teams", "both failed missions" or "1 of 3 failed..."."""
    if times == out_of:
        return {1: f"the {noun}", 2: f"both {noun}s"}.get(times, f"all {times} {noun}s")
    if out_of:
        return f"{times} of {out_of} {noun}s"
    return f"a {noun}" if times == 1 else f"{times} {noun}s"
