import msgspec.inspect

from analyzer.study.fields import MESSAGES, current_page, fields
from bridge.messages import Message
from tests.support import ROOT


def test_the_privacy_page_is_current():
    page = (ROOT / "docs" / "privacy.md").read_text(encoding="utf-8")
    assert page == current_page(page), "run: python -m analyzer.study.fields docs/privacy.md"


def test_it_lists_every_message_and_describes_every_field():
    assert set(Message.__subclasses__()) <= set(MESSAGES)
    listed = [field for kind in MESSAGES for field in fields(msgspec.inspect.type_info(kind))]
    assert {"face.appearance", "voice.mfcc", "participants.name"} <= dict(listed).keys()
    assert [name for name, meaning in listed if not meaning] == []
