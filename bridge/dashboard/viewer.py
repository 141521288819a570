"""One page's request for an update. It gets the present state, so it has no queue to fill."""

import hashlib
from typing import Any

from aiohttp import web
from msgspec.structs import replace

from bridge.dashboard.access import LINK, link_of
from bridge.dashboard.hiding import without_personal_data, without_scores
from bridge.dashboard.links import at_least
from bridge.dashboard.meetings import KnownMeeting
from bridge.dashboard.site import Site
from bridge.dashboard.worth import main_reason, worth
from bridge.messages import DISCLAIMER, GameRecord
from bridge.messages.mark import PROMPT_S

YES = ("on", "true", "yes", "1")


class Viewer:
    def __init__(self, site: Site, request: web.Request) -> None:
        self._site, self._query = site, request.query
        self._link, self._held = link_of(request), request[LINK]

    @property
    def _known(self) -> KnownMeeting:
        meetings, pinned = self._site.meetings, self._query.get("meeting")
        shown = meetings.get(pinned or self._query.get("shown", ""))
        return (shown if pinned else meetings.foremost(shown)) or KnownMeeting(pinned or "")

    def version(self) -> str:
        """Return a value that differs whenever the page should."""
        known, site = self._known, self._site
        look = known.meeting, known.session, known.changes, known.prompt, known.gone
        shared = len(site.meetings), site.client.connected, site.phones and site.phones.open
        return hashlib.sha256(repr((look, shared)).encode()).hexdigest()[:16]

    def update(self) -> dict[str, Any]:
        """Return all that this link may know, but only the history that the page lacks."""
        known = self._known
        update = self._for_everyone(known)
        if self._may_see_scores(known):
            update |= self._scores(known)
        if self._link == "host":
            update |= self._for_the_host(known)
        return update

    def _may_see_scores(self, known: KnownMeeting) -> bool:
        """`scores=on` asks for all that the token allows, and any other value for none."""
        if (wish := self._query.get("scores")) is None:
            return at_least(self._link, known.shown_to)
        return wish.lower() in YES and at_least(self._held, known.shown_to)

    def _for_everyone(self, known: KnownMeeting) -> dict[str, Any]:
        frame, log = known.frame, known.log
        return {
            "link": self._link,
            "broker": self._site.client.connected,
            "meetings": [
                {"id": each.meeting, "ended": each.ended, "gone": each.gone}
                for each in self._site.meetings.listed()
            ],
            "meeting": known.meeting or None,
            "session": known.session,
            # JavaScript reorders an object's keys if they look like numbers.
            "ids": known.ids,
            "frame_ids": list(frame.participants) if frame else [],
            "roster": known.roster and without_personal_data(known.roster),
            "state": known.state.state,
            "recording": known.state.recording,
            "gone": known.gone,
            "silent_s": known.silent_s,
            "age_s": known.age_s,
            "statuses": {id_: replace(s, detail=None) for id_, s in known.statuses.items()},
            "phase": log and log.phase,
            "game": log.game if log else frame and frame.game,
            "round": log.round if log else frame and frame.round,
            "out": log.out if log else [],
            "board": log.board if log else frame and frame.board,
            "prompt": known.prompt,
            "frame": frame and without_scores(frame),
            "scores": False,
            "kept": 0,
            "points": [],
        }

    def _scores(self, known: KnownMeeting) -> dict[str, Any]:
        self._site.fill_history(known)
        frame, history = known.frame, known.history
        # The page names the history that it holds, and counts its points.
        name, _, count = self._query.get("history", "").partition("+")
        kept = int(count) if name == history.name and count.isdecimal() and len(count) < 9 else 0
        return {
            "scores": True,
            "frame": frame,
            "main_reasons": frame
            and {id_: main_reason(s, frame.base_rate) for id_, s in frame.participants.items()},
            "roles": self._roles(known),
            "worth": frame and worth(frame.model, frame.stage)._asdict(),
            "disclaimer": DISCLAIMER,
            "history_held": f"{history.name}+{len(history.points)}",
            "kept": kept,
            "points": list(history.points.values())[kept:],
        }

    def _roles(self, known: KnownMeeting) -> GameRecord | None:
        """Roles that a host saves during a live game stay the host's until it ends."""
        if not (known.log and known.log.games):
            return None
        secret = known.roster and known.roster.live and known.log.phase in ("playing", "paused")
        game = known.log.games[-1]
        return game if game.deceivers and (self._link == "host" or not secret) else None

    def _for_the_host(self, known: KnownMeeting) -> dict[str, Any]:
        phones = self._site.phones_at(known)
        return {
            "statuses": known.statuses,  # a detail may name a camera's address
            "log": known.log,
            "deal": known.deal,
            "now_s": known.now_s,
            "applied": [id_ for id_, got in known.receipts.items() if got.outcome == "applied"],
            "notices": known.state.notices if known.running else [],
            "verdicts": known.state.verdicts,
            "proposed_order": known.state.proposed_order,
            "shown_to": known.shown_to,
            "tokens": {link: self._site.tokens[link] for link in ("audience", "players")},
            "phones": phones
            and {"link": phones.link, "open": phones.open, "advice": phones.advice},
            "prompt_s": PROMPT_S,
        }
