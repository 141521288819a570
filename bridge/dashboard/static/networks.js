// The rolling networks as tables. A negative network is 1 minus the network.

import { $, h, show } from "./dom.js";
import { UNKNOWN, briefly } from "./format.js";
import { among } from "./people.js";

const NETWORKS = [
  ["look_at", "Look-At", "The row looks at the column.", "The row does not look at the column."],
  [
    "speak_to",
    "Speak-To",
    "The row speaks to the column.",
    "The row does not speak to the column.",
  ],
  [
    "listen_to",
    "Listen-To",
    "The row watches the column speak.",
    "The row does not watch the column speak.",
  ],
];
const MIN_SPREAD = 0.1; // smaller differences are not shaded as if they were large
const THIN_SHARE = 0.25; // of the window; a pair measured for less of it gets no percentage
const THIN_S = 5; // nor does one measured for fewer seconds than this
const THIN = "?";

export function drawNetworks({ frame, frame_ids: ids }, seated) {
  const people = ids.flatMap((id) => among(seated, [id]));
  const networks = frame?.networks;
  if (!networks) return show($("matrices"));
  const negative = $("negative").checked;
  const enough = Math.max(THIN_S, THIN_SHARE * networks.window_s);
  show(
    $("window"),
    `Percent of the last ${networks.window_s} s. ${THIN} means measured too briefly to say, `,
    `and ${UNKNOWN} means not measured.`,
  );
  $("matrices").style.setProperty("--columns", people.length);
  show(
    $("matrices"),
    NETWORKS.map(([key, title, ...meanings]) => {
      const weight = (from, to) => {
        const value = from === to ? null : networks[key][from]?.[to];
        if (value != null && networks.measured_s?.[from]?.[to] < enough) return THIN;
        return negative && value != null ? 1 - value : value;
      };
      const rows = people.map((_, from) => people.map((_, to) => weight(from, to)));
      return h(
        "article",
        { "data-network": key },
        h("h3", {}, negative ? `Negative ${title}` : title),
        h("p.quiet", {}, meanings[Number(negative)]),
        h("div.scroll", { tabindex: 0 }, matrix(rows, people)),
      );
    }),
  );
}

function matrix(rows, people) {
  const known = rows.flat().filter((value) => typeof value === "number");
  const low = Math.min(...known);
  const spread = Math.max(Math.max(...known) - low, MIN_SPREAD);
  const cell = (value, own) => {
    if (value == null) return h("td", { class: own && "own" }, own ? "" : UNKNOWN);
    if (value === THIN) return h("td.quiet", { title: "Measured too briefly to say" }, THIN);
    const heat = ((value - low) / spread).toFixed(2);
    return h("td", { style: `--heat:${heat}` }, Math.round(100 * value));
  };
  const columns = people.map((person) => h("th", { scope: "col" }, briefly(person)));
  const line = (row, from) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, briefly(people[from])),
      row.map((value, to) => cell(value, from === to)),
    );
  return h(
    "table.matrix",
    { class: people.some((person) => person.short.length > 3) && "long" },
    h("thead", {}, h("tr", {}, h("td", {}), columns)),
    h("tbody", {}, rows.map(line)),
  );
}
