// One small chart a player, all on the same scale, so no colour has to be matched to a name.

import { $, h, show } from "./dom.js";
import { clock, named, score } from "./format.js";
import { range, reasonList } from "./scores.js";

const WIDTH = 1000;
const HEIGHT = 200;
const MIN_SPAN_S = 60;
const MAX_REASONS = 3;

export function drawTimeline(view, people) {
  $("history").hidden = !view.scores;
  if (!view.scores || !view.frame || !view.history.length) return show($("charts"));
  const first = view.history[0].second;
  const last = Math.max(view.frame.second, first + MIN_SPAN_S);
  const x = (second) => (((second - first) / (last - first)) * WIDTH).toFixed(1);
  const [low, high] = $("magnify").checked ? extent(view.history) : [0, 1];
  const y = (value) => Math.round(((high - value) / (high - low)) * HEIGHT);
  const games = runs(view.history, (point) => point.game);
  const ends = (run) => [x(run[0].second), x(run.at(-1).second + 1)];
  const pauses = runs(view.history, (point) => (point.scored ? null : true)).map(ends);
  const rates = runs(view.history, (point) => point.base_rate);
  const backdrop = [
    h("path.paused", { d: pauses.map(([a, b]) => `M${a} 0H${b}V${HEIGHT}H${a}Z`).join("") }),
    h("path.game", {
      d: games
        .slice(1)
        .map((run) => `M${ends(run)[0]} 0V${HEIGHT}`)
        .join(""),
    }),
    h("path.base", {
      d: rates.map((run) => `M${ends(run)[0]} ${y(run[0].base_rate)}H${ends(run)[1]}`).join(""),
    }),
  ];
  const card = (person) =>
    h(
      "article",
      {},
      heading(person, view),
      h(
        "div.chart",
        {},
        h(
          "svg",
          { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
          backdrop,
          curves(games, person.id, x, y),
        ),
        [high, low].map((end) => h("span.tick", {}, score(end, view.frame.model))),
      ),
      h("div.axis", {}, h("span", {}, clock(first)), h("span", {}, clock(last))),
      reasonList(person.reasons?.slice(0, MAX_REASONS) ?? [], view.frame.model),
    );
  show(
    $("charts"),
    people.map((person) => person.player && card(person)),
  );
}

/** The range of everything drawn, out to whole hundredths. */
function extent(points) {
  const values = points
    .flatMap((point) => [point.base_rate, ...Object.values(point.scores).flat()])
    .filter((value) => value != null);
  const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const high = values.reduce((a, b) => Math.max(a, b), low);
  return [Math.floor(100 * low) / 100, Math.floor(100 * high + 1) / 100];
}

/** Split points into unbroken runs with the same key, leaving out those whose key is null. */
function runs(points, keyOf) {
  const found = [];
  let previous = null;
  for (const point of points) {
    const key = keyOf(point) ?? null;
    if (key !== null) key === previous ? found.at(-1).push(point) : found.push([point]);
    previous = key;
  }
  return found;
}

/** A point's score is [suspicion] or [suspicion, low, high]. Unknown seconds leave a gap. */
function curves(games, id, x, y) {
  const parts = ({ scores }) => (Object.hasOwn(scores, id) ? scores[id].length : null);
  const known = games.flatMap((game) => runs(game, parts));
  const trace = (run, part) => run.map((p) => `${x(p.second)} ${y(p.scores[id][part])}`);
  const bands = known
    .filter((run) => run[0].scores[id].length > 1)
    .map((run) => `M${[...trace(run, 1), ...trace(run, 2).reverse()].join("L")}Z`);
  return [
    h("path.band", { d: bands.join("") }),
    h("path.line", { d: known.map((run) => `M${trace(run, 0).join("L")}h0`).join("") }),
  ];
}

function heading(person, { frame: { model } }) {
  const note = person.suspicion == null ? person.unscored : range(person, model);
  return h(
    "h3",
    {},
    named(person),
    h("small", {}, note),
    h("b", {}, score(person.suspicion, model)),
  );
}
