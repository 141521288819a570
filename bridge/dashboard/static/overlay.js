// A transparent panel for streamers. It is empty whenever it has nothing current to show.

import { follow, query } from "./connection.js";
import { $, h, show } from "./dom.js";
import { bar, clock, named } from "./format.js";
import { leaders, peopleOf } from "./people.js";
import { gauge, suspicionHeading } from "./scores.js";
import { outage, simulated } from "./status.js";

const scores = query.get("scores") !== "off";

follow((view) => {
  $("overlay").hidden = !view.frame || !view.connected || outage(view) != null;
  if ($("overlay").hidden) return;
  const people = peopleOf(view);
  const [watched, tied] = leaders(people, (person) => person.features?.watched);
  const row = (person) =>
    h(
      "tr",
      { class: person.speaks && "speaks" },
      h("th", { scope: "row" }, named(person)),
      h("td.talk", {}, h("span.share", {}, bar(person.talkShare), h("b", {}, clock(person.talk_s)))),
      scores && h("td.suspicion", {}, gauge(person, view)),
    );
  const headings = [h("th.who", {}), h("th", {}, "Talk time")];
  if (scores) headings.push(h("th.suspicion", {}, suspicionHeading(view)));
  $("simulated").hidden = !simulated(view);
  show($("watched"), watched && !tied ? named(watched) : "–");
  show($("standings"), h("thead", {}, h("tr", {}, headings)), h("tbody", {}, people.map(row)));
  show($("worth"), scores && [h("b", {}, view.worth?.verdict), ` ${view.disclaimer}`]);
});
