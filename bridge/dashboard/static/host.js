// The host's controls. Each publishes a mark, and the page then shows what the service made of it.

import { $, h, show } from "./dom.js";
import { named } from "./format.js";

const SENT = {
  start: "A new game has started.",
  round: "The next round has started.",
  pause: "Scoring is paused.",
  resume: "Scoring has resumed.",
  end: "The game has ended. Enter its roles before you start the next.",
  out: "The player is out.",
  roles: "The roles were sent to be recorded.",
};
const UNRECORDED =
  "The roles were sent, but nothing keeps them: this meeting is not being recorded.";

let current = { view: {}, people: [] };
let tour = null; // the guided calibration that this page is leading

async function send(mark, meeting = current.view.meeting) {
  const response = await fetch(`marks?${new URLSearchParams({ meeting })}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(mark),
  }).catch(() => null);
  const failure = response ? await response.text() : "the dashboard's server does not answer";
  const success = mark.kind === "roles" && !current.view.recording ? UNRECORDED : SENT[mark.kind];
  show($("sent"), response?.ok ? success : h("span.trouble", {}, `Not sent: ${failure}`));
  return response?.ok;
}

async function calibrate() {
  const { view, people } = current;
  const mine = (tour = {});
  for (const participant of [...people.map((person) => person.id), "screen"]) {
    const due = new Promise((resolve) => setTimeout(resolve, 1000 * view.prompt_s));
    if (tour !== mine || !(await send({ kind: "look", participant }, view.meeting))) break;
    await due;
  }
  if (tour === mine) stopCalibrating();
}

function stopCalibrating() {
  tour = null;
  drawPrompt();
}

function drawPrompt() {
  const { view, people } = current;
  const dialog = $("prompt");
  if (view.prompt && view.connected) {
    const person = people.find(({ id }) => id === view.prompt);
    show($("target"), person ? named(person) : "the table in front of you");
  } else if (!tour) {
    return dialog.close();
  }
  $("stop").hidden = !tour;
  if (view.prompt && !dialog.open) dialog.showModal();
}

export function drawHost(view, people) {
  const game = ({ meeting, roster, frame }) =>
    JSON.stringify([meeting, roster?.session, frame?.game]);
  if (game(view) !== game(current.view)) $("roles").reset();
  current = { view, people };
  const players = people.filter((person) => person.player);
  const inPlay = players.filter((person) => person.unscored !== "out of the game");
  const chosen = $("leaver").value;
  $("controls").disabled = !view.connected || !view.broker || view.state === "ended";
  $("calibrate").hidden = view.roster?.layout === "call";
  show(
    $("leaver"),
    h("option", { value: "" }, "Choose a player"),
    inPlay.map(({ id, name }) => h("option", { value: id }, name)),
  );
  if ($("leaver").value !== chosen) $("leaver").value = "";
  show(
    $("deceivers"),
    players.map((person) =>
      h("label", {}, h("input", { type: "checkbox", name: "id", value: person.id }), named(person)),
    ),
  );
  drawPrompt();
}

for (const button of document.querySelectorAll("[data-mark]")) {
  button.onclick = () => send({ kind: button.dataset.mark });
}
$("out").onsubmit = (event) => {
  event.preventDefault();
  send({ kind: "out", participant: $("leaver").value });
};
$("roles").onsubmit = (event) => {
  event.preventDefault();
  const form = new FormData($("roles"));
  const deceivers = form.getAll("id");
  if (!deceivers.length) return show($("sent"), "Tick the players who had a deceiving role.");
  send({ kind: "roles", deceivers, deceivers_won: JSON.parse(form.get("won")) });
};
$("calibrate").onclick = calibrate;
$("stop").onclick = $("prompt").oncancel = stopCalibrating;
