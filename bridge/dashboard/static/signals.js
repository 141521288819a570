// Each person's histograms and ranks: a row a signal, a column a person.

import { $, h, show } from "./dom.js";
import { UNKNOWN, briefly, words } from "./format.js";

const fixed = (value) => value?.toFixed(2) ?? UNKNOWN;

export function drawSignals(view, people) {
  const keys = (field) => [...new Set(people.flatMap((p) => Object.keys(p[field] ?? {})))];
  const row = (label, cell) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, label),
      people.map((person) => h("td", {}, cell(person))),
    );
  const signal = (key) => (person) => [
    histogram(person.histograms?.[key]),
    view.scores && h("b", {}, person.liar_rank?.[key] ?? UNKNOWN),
  ];
  const columns = people.map((person) => h("th", { scope: "col" }, briefly(person)));
  show(
    $("signals"),
    h("thead", {}, h("tr", {}, h("td", {}), columns)),
    h(
      "tbody",
      {},
      view.scores && [
        row("DeceptionRank", (person) => fixed(person.deception_rank)),
        keys("reference_rank").map((key) =>
          row(`${words(key)}, against reference games`, (p) => fixed(p.reference_rank?.[key])),
        ),
      ],
      row("gaze entropy", (person) => fixed(person.features?.gaze_entropy)),
      [...new Set([...keys("histograms"), ...keys("liar_rank")])].map((key) =>
        row(words(key), signal(key)),
      ),
    ),
  );
}

function histogram(counts) {
  const highest = Math.max(0, ...(counts ?? []));
  if (!highest) return null;
  const steps = counts.map((count, bin) => `V${(1 - count / highest).toFixed(2)}H${bin + 1}`);
  return h(
    "svg.histogram",
    {
      viewBox: `0 0 ${counts.length} 1`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `Counts from low to high: ${counts.join(", ")}`,
    },
    h("path", { d: `M0 1${steps.join("")}V1Z` }),
  );
}
