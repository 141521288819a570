// Suspicion on a fixed scale from 0 to 1, in seat order. Stretching the scale or sorting by score
// would make noise look like a verdict.

import { $, h, show } from "./dom.js";
import { bar, clock, listed, named, percent, score, sentence } from "./format.js";
import { among } from "./people.js";

const MARGIN = 0.15; // stands in for the interval of a score that has none
const MAX_SETS = 3;

/** A score is marked only if its model beats chance and it is clearly above the base rate. */
function standsOut(person, { frame, worth }) {
  const least = person.interval?.[0] ?? person.suspicion - MARGIN;
  return worth?.beats_chance && frame.base_rate != null && least > frame.base_rate;
}

export function range(person, model) {
  return person.interval?.map((end) => score(end, model)).join(" to ");
}

export function reasonList(reasons, model) {
  const item = ({ feature, effect }) => {
    const size = Math.abs(effect);
    const points = `${(100 * size).toFixed(size < 0.0095 ? 1 : 0)} pt`;
    const amount = (effect < 0 ? "−" : "+") + (model?.calibrated ? points : size.toFixed(3));
    return h("li", {}, h("b", {}, amount), " ", feature);
  };
  return h("ul.reasons", {}, reasons.map(item));
}

function gauge(person, view) {
  if (person.suspicion == null) return h("span.unscored", {}, person.unscored ?? "not scored yet");
  const { base_rate: base, model } = view.frame;
  const [low, high] = person.interval ?? [];
  return [
    h(
      "span.gauge",
      { class: standsOut(person, view) && "high", title: range(person, model) },
      h(
        "span.scale",
        {},
        low != null &&
          h("i.interval", { style: `left:${100 * low}%;width:${100 * (high - low)}%` }),
        base != null && h("i.base", { style: `left:${100 * base}%` }),
        h("i.dot", { style: `left:${100 * person.suspicion}%` }),
      ),
      h("b", {}, score(person.suspicion, model)),
    ),
    person.reason && reasonList([person.reason], model),
  ];
}

/** A column of each person's part of the table's seconds, if any was measured. */
export function shareColumn(people, kind, heading, field, asTime = false) {
  const seconds = people.map((person) => person[field] ?? 0);
  const [most, total] = [Math.max(...seconds) || 1, seconds.reduce((a, b) => a + b, 0) || 1];
  const cell = ({ [field]: own }) => {
    const labels = [percent(own == null ? null : own / total), clock(own)];
    return bar((own ?? 0) / most, ...(asTime ? labels.reverse() : labels));
  };
  return people.some((person) => person.fed) && { kind, heading, cell };
}

function suspicionColumn(view) {
  const { base_rate: base, model } = view.frame ?? {};
  const key = base != null && h("span.key", {}, `base rate ${score(base, model)}`);
  return { kind: "suspicion", heading: ["Suspicion ", key], cell: (person) => gauge(person, view) };
}

/** The people with these columns and, if this screen may show them, the scores and the sets. */
export function drawStandings(view, people, shares) {
  const columns = [...shares, view.scores && suspicionColumn(view)].filter(Boolean);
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
  $("standings").dataset.columns = columns.length;
  show(
    $("standings"),
    h("thead", {}, h("tr", {}, h("th.who", { scope: "col" }, "Person"), headings)),
    h("tbody", {}, people.map(row)),
  );
  drawSets(view, people);
}

function drawSets({ scores, frame }, people) {
  const sets = (scores && frame?.likeliest) || [];
  const item = ({ deceivers, probability }) =>
    h("li", {}, h("b", {}, percent(probability)), h("span", {}, listed(among(people, deceivers))));
  show(
    $("sets"),
    sets.length > 0 && [
      h("h3", {}, "Likeliest deceivers"),
      h("ol", {}, sets.slice(0, MAX_SETS).map(item)),
    ],
    scores && frame?.notice && h("p.trouble", {}, sentence(frame.notice)),
  );
}

export function drawScores(view, people) {
  drawStandings(view, people, [
    shareColumn(people, "talk", "Talk", "talk_s"),
    shareColumn(people, "seen", "Watched", "watched_s"),
  ]);
  const { worth, disclaimer, link } = view;
  const hidden =
    link === "host"
      ? "Scores are hidden on this screen, as players may see it."
      : "Scores are hidden until the host shows them, from the host's link.";
  show(
    $("worth"),
    view.scores ? [worth && [h("b", {}, worth.verdict), ` ${worth.detail} `], disclaimer] : hidden,
  );
}
