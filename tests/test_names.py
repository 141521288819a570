import re
from collections import Counter

from tests.support import ROOT


def test_one_class_name_means_one_thing():
    files = [*ROOT.glob("analyzer/**/*.py"), *ROOT.glob("bridge/**/*.py")]
    texts = (file.read_text(encoding="utf-8") for file in files)
    names = Counter(name for text in texts for name in re.findall(r"^class ([A-Z]\w*)", text, re.M))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
