import pytest

from analyzer.setup.labels import read_labels
from bridge.errors import UserError


def read(tmp_path, text, *deceiving):
    (path := tmp_path / "labels.csv").write_text(text, encoding="utf-8")
    return read_labels(path, deceiving)


def test_flags_are_read_as_people_write_them(tmp_path):
    rows = "".join(f"g1;P{i};{flag}\r\n" for i, flag in enumerate(["TRUE", "no", "1,0", " 0", ""]))
    labels = read(tmp_path, "\ufeffOur study\r\n\r\nGame;Participant;Deceiver \r\n" + rows)
    assert [label.deceiver for label in labels] == [True, False, True, False, None]


def test_roles_persons_outcomes_and_own_columns(tmp_path):
    text = (
        "game,participant,role,person,outcome,Age\n"
        "g1,P1,Werewolf,Zoë,werewolf,31\ng2,P1,seer,,Deceivers lost,\n"
    )
    wolf, seer = read(tmp_path, text, "minion, werewolf")
    assert (wolf.deceiver, wolf.person, wolf.deceivers_won) == (True, "Zoë", True)
    assert (seer.deceiver, seer.person, seer.deceivers_won) == (False, None, False)
    assert wolf.columns == {"role": "Werewolf", "Age": "31"}


def test_snap_roles(tmp_path):
    labels = read(tmp_path, "ID,node,role\n7,P1,2\n7,P2,1\n")
    assert [(x.game, x.deceiver) for x in labels] == [("network7", True), ("network7", False)]


@pytest.mark.parametrize(
    ("text", "deceiving", "cause"),
    [
        ("game,participant,deceiver\ng,P1,2\n", (), 'line 2: cannot read "2"'),
        ("game,participant,deceiver\n,P1,1\n", (), 'line 2: the column "game" is empty'),
        ("game,participant,role\ng,P1,wolf\ng,P2,seer\n", (), "--deceiving .*: seer, wolf"),
        ("game,participant,role\ng,P1,wolf\n", ("spy",), 'nobody has the role "spy"'),
        ("game,participant,deceiver,outcome\ng,P1,1,win\n", (), '"deceivers won"'),
        ("session,who\n1,2\n", (), "no header row"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, text, deceiving, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, text, *deceiving)
