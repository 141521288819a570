import { follow } from "./connection.js";
import { $, h, show } from "./dom.js";
import { drawFeeds } from "./feeds.js";
import { clock } from "./format.js";
import { drawHost } from "./host.js";
import { drawNetworks } from "./networks.js";
import { peopleOf } from "./people.js";
import { drawScores } from "./scores.js";
import { drawSignals } from "./signals.js";
import { outage, phase, simulated } from "./status.js";
import { drawTable } from "./table.js";
import { drawTimeline } from "./timeline.js";

const PANELS = [
  drawTable,
  drawScores,
  drawTimeline,
  drawNetworks,
  drawSignals,
  drawFeeds,
  drawHost,
];

let latest = null;

const choice = ({ meeting, roster }) => JSON.stringify(["scores", meeting, roster?.session]);

/** Players may be looking at this screen, so only a recording or a simulation starts with scores. */
function scoresShown(view) {
  const chosen = sessionStorage.getItem(choice(view));
  return chosen ? chosen === "true" : simulated(view) || view.roster?.live === false;
}

function draw(update = latest) {
  if (!(latest = update)) return;
  const view = { ...latest, scores: scoresShown(latest) };
  const people = peopleOf(view);
  drawHeader(view);
  $("empty").hidden = people.length > 0;
  $("board").hidden = !people.length;
  if (people.length) for (const panel of PANELS) panel(view, people);
}

function drawHeader(view) {
  const { meeting, meetings, frame } = view;
  const known = meetings.some(({ id }) => id === meeting);
  const listed = known || meeting == null ? meetings : [{ id: meeting }, ...meetings];
  const option = ({ id, state }) =>
    h("option", { value: id }, state === "ended" && id !== meeting ? `${id} (ended)` : id);
  document.title = meeting == null ? "Meeting Analyzer" : `${meeting} · Meeting Analyzer`;
  show($("meeting"), listed.map(option));
  if ($("meeting").value !== meeting) $("meeting").value = meeting;
  $("meeting").hidden = !listed.length;
  show($("phase"), phase(view));
  $("phase").dataset.phase = phase(view);
  show($("clock"), frame && clock(frame.second + 1));
  show($("game"), frame && `Game ${frame.game}`, frame?.round && `, round ${frame.round}`);
  $("recording").hidden = !view.recording || view.state === "ended";
  $("simulated").hidden = !simulated(view);
  show($("toggle"), view.scores ? "Hide scores" : "Show scores");
  show($("outage"), outage(view));
  $("board").classList.toggle("stale", outage(view) != null);
}

function toggleScores() {
  if (latest) sessionStorage.setItem(choice(latest), !scoresShown(latest));
  draw();
}

const choose = follow(draw);
$("meeting").onchange = () => choose($("meeting").value);
$("toggle").onclick = toggleScores;
$("negative").onchange = $("magnify").onchange = () => draw();
$("hosting").onclick = () => {
  $("host").hidden = !$("host").hidden;
  $("hosting").setAttribute("aria-expanded", !$("host").hidden);
};
new ResizeObserver(() => requestAnimationFrame(() => draw())).observe($("stage"));
