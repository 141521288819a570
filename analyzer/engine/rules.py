"""The printed rules, which The Resistance and Avalon share. Tables may play by their own."""

from bridge.messages import Roster

MISSIONS = 5
MISSIONS_TO_WIN = 3
ATTEMPTS = 5  # the deceivers win if this many teams in a row are rejected
MIN_PLAYERS = 3  # with fewer, nobody can hide
TEAM_SIZES = {
    5: (2, 3, 2, 3, 3),
    6: (2, 3, 4, 3, 4),
    7: (2, 3, 3, 4, 4),
    8: (3, 4, 4, 5, 5),
    9: (3, 4, 4, 5, 5),
    10: (3, 4, 4, 5, 5),
}


def usual_deceivers(players: int) -> int | None:
    """Return a third of the table, rounded up as the rules do, and always a minority."""
    return min(-(-players // 3), (players - 1) // 2) or None


def player_ids(roster: Roster) -> list[str]:
    """Return the players in the order in which the lead passes."""
    return [seat.id for seat in roster.participants if seat.player]


def deceiver_count(roster: Roster) -> int | None:
    """Return the stated number of deceivers, or else the rules' if the game is named."""
    if roster.deceivers is None and roster.game:
        return usual_deceivers(len(player_ids(roster)))
    return roster.deceivers


def team_size(players: int, mission: int) -> int | None:
    """Return None for a table or a mission that the rules do not cover."""
    return (
        TEAM_SIZES[players][mission - 1] if players in TEAM_SIZES and mission <= MISSIONS else None
    )


def fails_needed(players: int, mission: int) -> int:
    return 2 if mission == 4 and players >= 7 else 1
