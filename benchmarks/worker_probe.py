"""Feeds that wrap a real one inside its worker process, to switch its tuning off."""

from analyzer.sources.feed import Wrapped


class Untuned(Wrapped):
    """Decodes every frame in full, and gives every second of sound to Silero."""

    def events(self, link):
        from analyzer.perception.voice import VoiceMeter
        from analyzer.sources.media import pictures

        pictures.shortcuts = lambda *_, **__: {}
        pictures.can_skip = lambda _: False
        VoiceMeter.gate_opens = lambda *_: True
        return self.feed.events(link)


class Unfiltered(Wrapped):
    """Skips the deblocking filter at any size, since a composed table is too small for it."""

    def events(self, link):
        from analyzer.sources.media import pictures

        pictures.UNFILTERED_MIN_HEIGHT = 0
        return self.feed.events(link)
