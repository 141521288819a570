import { drawPrompt } from "./calibration.js";
import { choose, follow } from "./connection.js";
import { $, h, show } from "./dom.js";
import { drawFeeds } from "./feeds.js";
import { clock, sentence } from "./format.js";
import { drawHost } from "./host.js";
import { drawNetworks } from "./networks.js";
import { changes, settle } from "./outbox.js";
import { peopleOf } from "./people.js";
import { drawScores } from "./scores.js";
import { drawSignals } from "./signals.js";
import { outage, phase, simulated } from "./status.js";
import { drawTable } from "./table.js";
import { drawTimeline } from "./timeline.js";
import { drawTrack } from "./track.js";

const PANELS = [
  drawTrack,
  drawTable,
  drawScores,
  drawTimeline,
  drawNetworks,
  drawSignals,
  drawFeeds,
];
const LINKS = { audience: "Audience", players: "Players" };

let latest = null;

const remembered = (key) => JSON.parse(sessionStorage.getItem(key));

function remember(key, value) {
  sessionStorage.setItem(key, JSON.stringify(value));
  draw();
}

/** The host's page may be on a projector, so it shows scores when the room may see them anyway,
 * or when the host asks, and then for that game only. The server decides for the other links. */
function scoresShown({ link, scores, meeting, deal, roster, shown_to }) {
  if (link !== "host") return Boolean(scores);
  const choice = remembered("scores");
  if (choice?.of === [meeting, deal, shown_to === "players"].join()) return choice.shown;
  return shown_to === "players" || Boolean(roster && (roster.simulated || !roster.live));
}

function toggleScores() {
  const of = [latest.meeting, latest.deal, latest.shown_to === "players"].join();
  remember("scores", { of, shown: !scoresShown(latest) });
}

/** The controls start open where the meeting goes nowhere without them. */
function controlsShown({ link, meeting, roster, phones }) {
  const needed = Boolean(roster?.live && !roster.simulated && (roster.game || phones));
  return link === "host" && meeting != null && (remembered("controls") ?? needed);
}

function draw() {
  if (!latest) return;
  const view = { ...latest, scores: scoresShown(latest) };
  const people = peopleOf(view);
  drawHeader(view);
  $("host").hidden = !controlsShown(view);
  $("empty").hidden = people.length > 0;
  $("board").hidden = !people.length;
  document.body.classList.toggle("unmeasured", !people.some((person) => person.fed));
  document.body.classList.toggle("gathering", (view.phase ?? "before") === "before");
  show($("empty"), view.roster ? "Nobody has joined yet." : "Waiting for a meeting to start.");
  if (view.link === "host") drawHost(view, people);
  if (people.length) for (const panel of PANELS) panel(view, people);
  drawPrompt(view, people);
}

function drawHeader(view) {
  const { meeting, meetings, frame, link } = view;
  const known = meetings.some(({ id }) => id === meeting);
  const listed = known || meeting == null ? meetings : [{ id: meeting }, ...meetings];
  const option = ({ id, ended, gone }) =>
    h("option", { value: id }, id, ended && " (ended)", gone && " (service gone)");
  const trouble = outage(view);
  document.title = meeting == null ? "Meeting Analyzer" : `${meeting} · Meeting Analyzer`;
  show($("meeting"), listed.map(option));
  if ($("meeting").value !== meeting) $("meeting").value = meeting;
  $("meeting").hidden = !listed.length;
  show($("phase"), phase(view));
  $("phase").dataset.phase = phase(view);
  show($("clock"), frame && clock(frame.second + 1));
  show($("game"), view.game && `Game ${view.game}`, view.round && `, round ${view.round}`);
  $("recording").hidden = !view.recording || view.state === "ended" || trouble != null;
  $("simulated").hidden = !simulated(view);
  show($("link"), LINKS[link] && `${LINKS[link]} view`);
  $("toggle").hidden = $("hosting").hidden = link !== "host" || meeting == null;
  show($("toggle"), view.scores ? "Hide scores" : "Show scores");
  $("hosting").setAttribute("aria-expanded", controlsShown(view));
  show($("outage"), trouble);
  show(
    $("notices"),
    view.notices?.map((notice) => h("li.trouble", {}, sentence(notice))),
  );
  $("board").classList.toggle("stale", trouble != null);
}

function take(view) {
  // Loopback serves the audience's view to a browser whose token is no longer the host's.
  const demoted = latest?.link === "host" && view.link !== "host";
  latest = demoted ? { ...latest, connected: false, refused: true } : view;
  if (latest.link === "host") settle(latest);
  draw();
}

$("meeting").onchange = () => choose($("meeting").value);
$("toggle").onclick = toggleScores;
$("hosting").onclick = () => remember("controls", !controlsShown(latest));
$("negative").onchange = $("magnify").onchange = $("pocket").ontoggle = draw;
changes.addEventListener("change", draw);
new ResizeObserver(() => requestAnimationFrame(draw)).observe($("stage"));
follow(take, { as: Object.keys(LINKS).find((link) => location.pathname.endsWith(`/${link}`)) });
