"""What a model's scores are worth, in words, and which reason to give for one."""

from typing import NamedTuple

from bridge.messages import ModelSummary, Reason, Score

CHANCE = 0.5
USEFUL_AUROC = 0.7  # the customary floor of acceptable discrimination
STRONG_AUROC = 0.9  # and of outstanding discrimination


class Worth(NamedTuple):
    verdict: str
    detail: str
    beats_chance: bool = False  # clearly enough to single a person out


def worth(model: ModelSummary | None, stage: str | None = None) -> Worth:
    """`stage` is the point of the game, such as "after 2 missions", that the model describes."""
    if model is None:
        return Worth("Accuracy unknown.", "These scores do not say which model made them.")
    detail = f"Model: {model.name}."
    if not model.calibrated:
        detail += " Its scores only order the players; they are not probabilities."
    when = f" {stage}" if stage else ""
    if model.auroc is None:
        return Worth(f"Accuracy not measured{when}.", detail)
    interval = ", 95% interval {:.2f} to {:.2f}".format(*model.ci95) if model.ci95 else ""
    detail += (
        f" In unseen games it put a deceiver above a loyal player {100 * model.auroc:.0f} times in"
        f" 100, where a coin gets 50 (AUROC {model.auroc:.2f}{interval})."
    )
    if model.ci95 is None or model.ci95[0] <= CHANCE:
        return Worth(f"Not shown to beat chance{when}.", detail)
    if model.auroc < USEFUL_AUROC:
        return Worth(f"Little better than chance{when}.", detail)
    if model.auroc < STRONG_AUROC:
        return Worth(f"Better than chance{when}, and still often wrong.", detail, True)
    return Worth(f"Usually right{when}, and sometimes wrong.", detail, True)


def main_reason(score: Score, base_rate: float | None) -> Reason | None:
    """Return the strongest reason that points the way the score has gone from the base rate."""
    moved = 0 if score.suspicion is None or base_rate is None else score.suspicion - base_rate
    return next((reason for reason in score.reasons if reason.effect * moved >= 0), None)
