"""What a model's scores are worth, in words."""

from typing import NamedTuple

from bridge.messages import ModelSummary

CHANCE = 0.5
USEFUL_AUROC = 0.7  # the customary floor of acceptable discrimination


class Worth(NamedTuple):
    verdict: str
    detail: str
    beats_chance: bool = False  # clearly enough to single a person out


def worth(model: ModelSummary | None) -> Worth:
    if model is None:
        return Worth("Accuracy unknown.", "These scores do not say which model made them.")
    detail = f"Model: {model.name}."
    if not model.calibrated:
        detail += " Its scores only order the players; they are not probabilities."
    if model.auroc is None:
        return Worth("Accuracy not measured.", detail)
    interval = " (95% interval {:.2f} to {:.2f})".format(*model.ci95) if model.ci95 else ""
    detail += f" AUROC on unseen games: {model.auroc:.2f}{interval}, where 0.5 is a coin toss."
    if model.ci95 is None or model.ci95[0] <= CHANCE:
        return Worth("Not shown to beat chance.", detail)
    if model.auroc < USEFUL_AUROC:
        return Worth("Little better than chance.", detail)
    return Worth("Better than chance, and still often wrong.", detail, True)
