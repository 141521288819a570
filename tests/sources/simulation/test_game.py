import numpy as np

from analyzer.sources.simulation.game import simulate


def test_a_seed_gives_one_game_in_which_nobody_looks_at_themselves():
    game = simulate(3, players=5, seconds=200)
    assert (game.targets == simulate(3, players=5, seconds=200).targets).all()
    assert (game.targets != simulate(4, players=5, seconds=200).targets).any()
    assert (game.targets != np.arange(5)).all()
    assert game.deceiver.sum() == 2
    assert game.speaking.sum(axis=1).max() == 1


def test_deceivers_avoid_each_other_only_when_the_effect_is_planted():
    def among_deceivers(effect):
        game = simulate(1, seconds=5000, effect=effect)
        looks = game.looks.mean(axis=0)[game.deceiver, :7]
        return looks[:, game.deceiver].sum() / looks.sum()

    assert abs(among_deceivers(0) - 2 / 6) < 0.06
    assert among_deceivers(1) < 0.15
