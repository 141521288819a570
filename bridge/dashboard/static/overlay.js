// A transparent panel for streamers. It is empty whenever it has nothing current to show.

import { follow, query } from "./connection.js";
import { $, h, show } from "./dom.js";
import { named } from "./format.js";
import { leaders, peopleOf } from "./people.js";
import { drawStandings, share, suspicionColumn } from "./scores.js";
import { outage, simulated } from "./status.js";

const scores = query.get("scores") !== "off";

follow((view) => {
  $("overlay").hidden = !view.frame || !view.connected || outage(view) != null;
  if ($("overlay").hidden) return;
  const people = peopleOf(view);
  const [watched, tied] = leaders(people, (person) => person.features?.watched);
  const talk = { kind: "talk", heading: "Talk time", cell: share(people, "talk_s", true) };
  $("simulated").hidden = !simulated(view);
  show($("watched"), watched && !tied ? named(watched) : "–");
  drawStandings(people, scores ? [talk, suspicionColumn(view)] : [talk]);
  show($("worth"), scores && [h("b", {}, view.worth?.verdict), ` ${view.disclaimer}`]);
});
