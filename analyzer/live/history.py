"""Keeps a meeting's suspicion over time, and publishes it when a dashboard asks."""

import math
import time

from bridge.client import Client
from bridge.dashboard.history import ScoreHistory
from bridge.messages import Frame, Roster
from bridge.topics import topic

REST_S = 1.0  # between answers, which are large; every subscriber hears each one


class Historian:
    def __init__(self, client: Client, roster: Roster) -> None:
        self._client, self._roster = client, roster
        self._history = ScoreHistory()
        self._answered_s = -math.inf

    def add(self, frame: Frame) -> None:
        self._history.add(frame)

    def answer(self) -> None:
        if time.monotonic() - self._answered_s >= REST_S:
            self._answered_s = time.monotonic()
            message = self._history.message(self._roster.session)
            self._client.publish(topic(self._roster.meeting, "history"), message)
