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

export function gauge(person, view) {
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

export function suspicionHeading({ frame }) {
  const base = frame?.base_rate;
  return ["Suspicion", base != null && h("span.key", {}, `base rate ${score(base, frame.model)}`)];
}

export function drawScores(view, people) {
  const share = (part, title) => h("span.share", { title }, bar(part), h("b", {}, percent(part)));
  const heading = (kind, ...text) => h("th", { class: kind, scope: "col" }, text);
  $("standings").style.setProperty("--rows", people.length);
  show(
    $("standings"),
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        heading("who", "Person"),
        heading("talk", "Talk"),
        heading("seen", "Watched"),
        view.scores && heading("suspicion", suspicionHeading(view)),
      ),
    ),
    h(
      "tbody",
      {},
      people.map((person) =>
        h(
          "tr",
          { class: person.speaks && "speaks" },
          h("th", { scope: "row" }, named(person)),
          h("td.talk", {}, share(person.talkShare, `Spoke for ${clock(person.talk_s)}`)),
          h("td.seen", {}, share(person.watchedShare, `Watched for ${clock(person.watched_s)}`)),
          view.scores && h("td.suspicion", {}, gauge(person, view)),
        ),
      ),
    ),
  );
  show(
    $("worth"),
    view.scores
      ? [view.worth && [h("b", {}, view.worth.verdict), ` ${view.worth.detail} `], view.disclaimer]
      : "Scores are hidden on this screen.",
  );
}
