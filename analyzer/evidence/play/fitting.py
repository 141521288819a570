"""Fits the play network with JAX, which nothing else needs."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from analyzer.engine.board import Referee
from analyzer.evidence.play import network
from analyzer.evidence.play.arrays import RESULT, STEPS, deceiver_sets, play_arrays
from analyzer.evidence.play.features import network_input
from analyzer.evidence.play.model import MERLIN_CHANCE
from analyzer.evidence.play.network import CASES, COUNTS, NEVER, ROLES, Array, Steps, Weights
from analyzer.evidence.play.online import LoggedGame

LAYERS = ("before", "team", "vote", "result")
WIDTH = 48
NETWORKS = 3  # fitted apart, and averaged
EPOCHS = 45
BATCH = 128  # proposals, of whole games with one size of table
FILLED = 0.96  # of a batch, on average
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.1
DROPOUT = 0.15
LIKELIHOOD_SHARE = 1.5  # in the loss: a game has many actions to learn from, but one true set
BETWEEN_MISSIONS = 0.3  # the worth of a score there, against one just after a mission
# How often a game is met in each of the ways that `examples` gives it.
ENTRY_SHARES = (0.5, 0.2, 0.18, 0.12)

log = logging.getLogger(__name__)


class Example(NamedTuple):
    """A game's proposals, or a batch of several games'."""

    steps: Steps
    fails: Array  # [T]
    true_set: Array  # [T]
    roles: Array  # [T, n]
    merlin_chance: Array  # [T]


def examples(game: LoggedGame, rng: random.Random) -> list[Example]:
    """Give a game entered in full, with no votes, as the teams that went, and haphazardly."""
    roster, n = game.roster(), len(game.people)
    sets = deceiver_sets(n, len(game.deceivers))
    entries = [game.marks(), game.marks(votes=False), game.marks(votes=False, rejected=False)]
    kept = rng.choice((0.5, 1))
    haphazard = game.marks(rejected=rng.random() < 0.5)
    entries.append([mark for mark in haphazard if mark.kind != "vote" or rng.random() < kept])
    if rng.random() < 0.25:
        entries[-1] = [mark for mark in haphazard if mark.kind != "vote" or kept == 1]
        for mark in entries[-1]:
            mark.participant = None
    found = []
    for marks in entries:
        referee = Referee(roster, marks)
        if marks is entries[-1] and rng.random() < 0.3:  # the lead does not follow the seats
            rng.shuffle(referee.players)
        seats = np.array([game.ids.index(player) for player in referee.players])
        deceiver = np.isin(seats, game.deceivers)
        roles = deceiver * network.DECEIVER + (seats == game.merlin) * network.MERLIN
        play = play_arrays(referee)
        truth = ((sets @ deceiver).argmax(), roles, MERLIN_CHANCE[roster.game])
        rows = (np.repeat([part], len(play.went), axis=0) for part in truth)
        found.append(Example(network_input(play, sets), play.fails, *rows))
    return found


def batches(games: Sequence[Example]) -> Iterator[tuple[Example, Array]]:
    """Pack games into batches. Each comes with its rows' games [BATCH], where -1 is padding."""
    waiting: dict[int, list[Example]] = defaultdict(list)
    for game in games:
        table = waiting[game.roles.shape[1]]
        if sum(len(other.fails) for other in table) + len(game.fails) > BATCH:
            yield _pack(table)
            table.clear()
        table.append(game)
    yield from map(_pack, waiting.values())


def _pack(games: Sequence[Example]) -> tuple[Example, Array]:
    def join(*parts: Array) -> Array:
        rows = np.concatenate(parts)
        return np.concatenate((rows, np.zeros((BATCH - len(rows), *rows.shape[1:]), rows.dtype)))

    numbers = join(*(np.full(len(game.fails), 1 + index) for index, game in enumerate(games))) - 1
    return jax.tree.map(join, *games), numbers


def _set_weights(cases: Array, batch: Example, games: Array, sets: Array, upto: Array) -> Array:
    """Return log weights [T, 2, S]: after each proposal, and after its step `upto` [T]."""
    begun = (jnp.arange(len(STEPS)) <= upto[:, None])[..., None, None, None, None]
    cases = jnp.stack((cases.sum(axis=1), (cases * begun).sum(axis=1)), axis=1)
    aboard = batch.steps.team @ sets.T
    own = network.hypothesis_weights(cases, batch.steps.leads, aboard, sets)
    earlier = jnp.tril(games[:, None] == games, k=-1).astype(own.dtype)
    so_far = own + jnp.tensordot(earlier, own[:, 0], axes=1)[:, None]
    ruled_out = NEVER * (aboard < batch.fails[:, None])
    logic = (earlier @ ruled_out)[:, None] + jnp.stack((ruled_out, 0 * ruled_out), axis=1)
    return network.set_weights(so_far, sets, batch.merlin_chance[:, None, None]) + logic


def _loss(weights: Weights, batch: Example, games: Array, sets: Array, noise: Array) -> Array:
    steps, (upto, kept) = batch.steps, noise
    masks = iter(kept)
    cases, likelihood = network.step_weights(weights, steps, lambda values: values * next(masks))
    log_weights = _set_weights(cases, batch, games, sets, upto)
    truth = jax.nn.one_hot(batch.true_set, len(sets))[:, None]
    surprise = -(jax.nn.log_softmax(log_weights) * truth).sum(axis=2)
    worth = jnp.where(steps.fails.any(axis=1), 1, BETWEEN_MISSIONS)
    of_sets = (worth * surprise[:, 0] + BETWEEN_MISSIONS * surprise[:, 1]) @ (games >= 0)
    roles = jax.nn.one_hot(batch.roles, ROLES)
    leader = jax.nn.one_hot((steps.leads * batch.roles).sum(axis=1).astype(int), ROLES)
    aboard = (steps.team * roles[..., network.DECEIVER]).sum(axis=1).astype(int)
    count = jax.nn.one_hot(jnp.minimum(aboard, COUNTS - 1), COUNTS)
    case = leader[:, None, :, None, None] * count[:, None, None, :, None] * roles[:, :, None, None]
    return (of_sets - LIKELIHOOD_SHARE * (likelihood.sum(axis=1) * case).sum()) / BATCH


_slope = jax.jit(jax.grad(_loss))


def _first_weights(steps: Steps, rng: np.random.Generator) -> dict[str, Array]:
    cases = int(np.prod(CASES))
    shapes = {
        "picks": (WIDTH, ROLES * ROLES),
        "votes": (WIDTH, cases),
        "fails": (WIDTH, ROLES * COUNTS * COUNTS),
    }
    for name, news in zip(LAYERS, steps.features, strict=True):
        shapes[f"{name}_news"] = (news.shape[2], WIDTH)
        shapes[f"{name}_own"] = (WIDTH, WIDTH)
        shapes[f"{name}_table"] = ((2 if name == "before" else 3) * WIDTH, WIDTH)
        if name != "before":
            shapes[f"{name}_fit"] = (WIDTH, cases)
    weights = {"trust": np.full(len(STEPS), 0.6)}
    for name, (inputs, outputs) in shapes.items():
        hidden = name.endswith(("_news", "_own", "_table"))  # the outputs start from zero
        spread = hidden * 0.7 / np.sqrt(inputs)
        weights[name] = rng.normal(0, spread, (inputs, outputs))
        weights[f"{name}_bias"] = np.zeros(outputs)
    return {name: values.astype(np.float32) for name, values in weights.items()}


def fit(games: Sequence[LoggedGame]) -> dict[str, Array]:
    """Return the weights of all the networks, stacked on a first axis."""
    rng = random.Random(0)
    played = (game for game in games if any(p.fails is not None for p in game.proposals))
    entered = [examples(game, rng) for game in played]
    networks = [_fit_one(entered, np.random.default_rng(seed)) for seed in range(NETWORKS)]
    return {name: np.array([own[name] for own in networks], np.float16) for name in networks[0]}


def _fit_one(games: Sequence[Sequence[Example]], rng: np.random.Generator) -> Weights:
    epochs = []
    for _ in range(EPOCHS):
        entries = rng.choice(len(ENTRY_SHARES), len(games), p=ENTRY_SHARES).tolist()
        order = rng.permutation(len(games)).tolist()
        epochs.append([games[index][entries[index]] for index in order])
    proposals = sum(len(game.fails) for epoch in epochs for game in epoch)
    total = round(proposals / (FILLED * BATCH))
    schedule = optax.warmup_cosine_decay_schedule(0, LEARNING_RATE, total // 30, total)
    optimizer = optax.chain(
        optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=WEIGHT_DECAY)
    )

    def step(weights: Weights, state: Any, slope: Weights) -> Any:
        change, state = optimizer.update(slope, state, weights)
        return optax.apply_updates(weights, change), state

    learn = jax.jit(step)
    weights = _first_weights(games[0][0].steps, rng)
    state = optimizer.init(weights)
    for number, epoch in enumerate(epochs, start=1):
        for batch, numbers in batches(epoch):
            roles = batch.roles[0]
            sets = deceiver_sets(len(roles), int((roles == network.DECEIVER).sum()))
            kept = rng.random((len(LAYERS), *batch.roles.shape, WIDTH), np.float32) >= DROPOUT
            noise = rng.integers(RESULT, size=BATCH), kept / np.float32(1 - DROPOUT)
            weights, state = learn(weights, state, _slope(weights, batch, numbers, sets, noise))
        log.info(f"Pass {number} of {EPOCHS}")
    return weights
