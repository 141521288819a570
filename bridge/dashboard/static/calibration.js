// Guided calibration: the prompts on every page, and the verdicts on the host's.

import { $, button, h, show } from "./dom.js";
import { named, sentence } from "./format.js";
import { redraw, request } from "./outbox.js";
import { among } from "./people.js";

const VERDICT_MS = 15_000; // the service judges within a few seconds of the last prompt

let tour = null; // the one that this page leads: {ended_ms}, once its prompts are over

async function lead({ roster, prompt_s }, people) {
  const mine = (tour = {});
  const targets = [...people.map(({ id }) => id), ...(roster.screens ? ["screen"] : [])];
  for (const participant of targets) {
    const due = new Promise((resolve) => setTimeout(resolve, 1000 * prompt_s));
    if (tour === mine && !(await request("marks", { kind: "look", participant }))) stop();
    if (tour !== mine) return;
    await due;
  }
  mine.ended_ms = Date.now();
  redraw();
}

function stop() {
  tour = null;
  redraw();
}

function verdictList({ verdicts }, people) {
  const item = ({ participant, outcome, words }) => {
    const [person] = among(people, [participant]);
    const look = !person.fed ? "quiet" : outcome === "good" ? "good" : "trouble";
    const text = person.fed ? sentence(words) : "They have no camera, so their gaze is unknown.";
    return h("li", {}, h("b", { class: look }, named(person)), h("span", {}, text));
  };
  return h("ul.verdicts", {}, verdicts.map(item));
}

export function drawCalibration(view, people) {
  const possible = view.roster?.live && view.roster.layout !== "call" && view.state !== "ended";
  $("calibration").parentNode.hidden = !(possible && people.some((person) => person.fed));
  show(
    $("calibration"),
    h("p.quiet", {}, "Everyone looks at each person in turn. This time is not scored."),
    button("Calibrate gaze", () => lead(view, people)),
    verdictList(view, people),
  );
}

export function drawPrompt(view, people) {
  const dialog = $("prompt");
  const looking = view.connected && view.prompt && !tour?.ended_ms;
  if (looking) {
    const person = people.find(({ id }) => id === view.prompt);
    show(
      dialog,
      h("p.lead", {}, "Everyone, look at"),
      h("p", { id: "target", role: "alert" }, person ? named(person) : "the table in front of you"),
      h("p.quiet", {}, "Turn as you would in conversation, and hold the look."),
      tour && button("Stop calibrating", stop),
    );
  } else if (tour?.ended_ms) {
    const late = Date.now() - tour.ended_ms > VERDICT_MS;
    const waiting = late ? "The service has given no verdict. Check the feeds." : "Checking…";
    show(
      dialog,
      h("p.lead", {}, "Calibration"),
      view.verdicts?.length ? verdictList(view, people) : h("p", {}, waiting),
      button("Close", stop),
    );
  } else if (!tour) {
    return dialog.close();
  }
  dialog.oncancel = stop;
  if (dialog.firstChild && !dialog.open) dialog.showModal();
}
