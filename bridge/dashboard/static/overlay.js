// A transparent panel for streamers. It is empty whenever it has nothing current to show.

import { follow, query } from "./connection.js";
import { $, h, show } from "./dom.js";
import { named } from "./format.js";
import { leaders, peopleOf } from "./people.js";
import { drawStandings, shareColumn } from "./scores.js";
import { outage, simulated } from "./status.js";
import { drawTrack } from "./track.js";

function draw(view) {
  $("overlay").hidden = !view.frame || view.state === "ended" || outage(view) != null;
  if ($("overlay").hidden) return;
  const people = peopleOf(view);
  const [watched, tied] = leaders(people, (person) => person.features?.watched);
  $("simulated").hidden = !simulated(view);
  $("most").hidden = !people.some((person) => person.fed);
  show($("watched"), watched && !tied ? named(watched) : "–");
  drawTrack(view, people);
  drawStandings(view, people, [shareColumn(people, "talk", "Talk time", "talk_s", true)]);
  show($("worth"), view.scores && [h("b", {}, view.worth?.verdict), ` ${view.disclaimer}`]);
}

follow(draw, { as: "audience", scores: query.get("scores") });
