// Suspicion on a fixed scale from 0 to 1, in seat order. Stretching the scale or sorting by score
// would make noise look like a verdict.

import { $, h, show } from "./dom.js";
import { bar, clock, named, percent, score } from "./format.js";

/** A score is marked only if its model beats chance and its interval is above the base rate. */
function standsOut(person, { frame, worth }) {
  return worth?.beats_chance && frame.base_rate != null && person.interval?.[0] > frame.base_rate;
}

export function range(person, model) {
  return person.interval?.map((end) => score(end, model)).join(" to ");
}

function gauge(person, view) {
  if (person.suspicion == null) return h("span.unscored", {}, person.unscored ?? "not scored yet");
  const { base_rate: base, model } = view.frame;
  const [low, high] = person.interval ?? [];
  return h(
    "span.gauge",
    { class: standsOut(person, view) && "high", title: range(person, model) },
    h(
      "span.scale",
      {},
      low != null && h("i.interval", { style: `left:${100 * low}%;width:${100 * (high - low)}%` }),
      base != null && h("i.base", { style: `left:${100 * base}%` }),
      h("i.dot", { style: `left:${100 * person.suspicion}%` }),
    ),
    h("b", {}, score(person.suspicion, model)),
  );
}

/** A person's part of the table's seconds. The longest bar fills its cell. */
export function share(people, field, asTime = false) {
  const seconds = people.map((person) => person[field] ?? 0);
  const [most, total] = [Math.max(...seconds) || 1, seconds.reduce((a, b) => a + b, 0) || 1];
  return ({ [field]: own }) => {
    const labels = [percent(own == null ? null : own / total), clock(own)];
    return bar((own ?? 0) / most, ...(asTime ? labels.reverse() : labels));
  };
}

export function suspicionColumn(view) {
  const { base_rate: base, model } = view.frame ?? {};
  const key = base != null && h("span.key", {}, `base rate ${score(base, model)}`);
  return { kind: "suspicion", heading: ["Suspicion ", key], cell: (person) => gauge(person, view) };
}

export function drawStandings(people, columns) {
  const letters = Math.max(...people.map((person) => person.name.length));
  const headings = columns.map(({ kind, heading }) =>
    h("th", { class: kind, scope: "col" }, heading),
  );
  const row = (person) =>
    h(
      "tr",
      { class: person.speaks && "speaks" },
      h("th", { scope: "row" }, named(person)),
      columns.map(({ kind, cell }) => h("td", { class: kind }, cell(person))),
    );
  $("standings").style.cssText = `--rows:${people.length};--letters:${letters}`;
  show(
    $("standings"),
    h("thead", {}, h("tr", {}, h("th.who", { scope: "col" }, "Person"), headings)),
    h("tbody", {}, people.map(row)),
  );
}

export function drawScores(view, people) {
  drawStandings(people, [
    { kind: "talk", heading: "Talk", cell: share(people, "talk_s") },
    { kind: "seen", heading: "Watched", cell: share(people, "watched_s") },
    ...(view.scores ? [suspicionColumn(view)] : []),
  ]);
  show(
    $("worth"),
    view.scores
      ? [view.worth && [h("b", {}, view.worth.verdict), ` ${view.worth.detail} `], view.disclaimer]
      : "Scores are hidden on this screen, as players may see it.",
  );
}
