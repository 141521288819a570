"""What is kept from a page. Of a score or a seat, only the fields named here are open to all."""

from msgspec.structs import replace

from bridge.messages import Frame, Roster, Score, Seat

OPEN_FEATURES = ("speaking", "gaze_entropy", "watched", "watched_speaking")


def without_scores(frame: Frame) -> Frame:
    return Frame(
        meeting=frame.meeting,
        second=frame.second,
        participants={id_: _measured(score) for id_, score in frame.participants.items()},
        scored=frame.scored,
        game=frame.game,
        round=frame.round,
        board=frame.board,
        networks=frame.networks,
        simulated=frame.simulated,
    )


def without_personal_data(roster: Roster) -> Roster:
    """No page needs a seat's consent or calibration."""
    seats = [
        Seat(id=seat.id, name=seat.name, player=seat.player, position=seat.position)
        for seat in roster.participants
    ]
    return replace(roster, participants=seats)


def _measured(score: Score) -> Score:
    return Score(
        present=score.present,
        speaking=score.speaking,
        looks_at=score.looks_at,
        calibration=score.calibration,
        features={name: score.features.get(name) for name in OPEN_FEATURES},
        talk_s=score.talk_s,
        watched_s=score.watched_s,
        histograms=score.histograms,
    )
