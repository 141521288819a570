// The health and calibration of each feed.

import { $, h, show } from "./dom.js";
import { UNKNOWN, bar, briefly, count, percent } from "./format.js";

const TROUBLES = ["reconnecting", "overloaded", "offline", "no data"];
const HEADINGS = ["Person", "State", "Calibration", "Frames/s", "Dropped", "Reconnects", "Note"];

/** A frozen worker still says that it is running, so the frame has the last word. */
function stateOf({ status, present, fed }) {
  const state = status?.state ?? (fed ? "running" : "no feed");
  return present === false && state === "running" ? "no data" : state;
}

export function drawFeeds(view, people) {
  const over = view.state === "ended";
  const troubled = people.filter((person) => !over && TROUBLES.includes(stateOf(person)));
  const row = (person) => {
    const { status, calibration } = person;
    const cells = [
      h(
        "span",
        { class: troubled.includes(person) && "trouble" },
        over ? "ended" : stateOf(person),
      ),
      calibration == null ? UNKNOWN : bar(calibration, percent(calibration)),
      status?.fps?.toFixed(1) ?? UNKNOWN,
      status?.drops ?? UNKNOWN,
      status?.reconnects ?? UNKNOWN,
      status?.detail,
    ];
    const tds = cells.map((cell) => h("td", {}, cell));
    return h("tr", {}, h("th", { scope: "row" }, briefly(person)), tds);
  };
  const headings = HEADINGS.map((text) => h("th", { scope: "col" }, text));
  show($("feeds"), h("thead", {}, h("tr", {}, headings)), h("tbody", {}, people.map(row)));
  $("alarm").hidden = !troubled.length;
  show($("alarm"), `${count(troubled.length, "feed")} in trouble`);
}
