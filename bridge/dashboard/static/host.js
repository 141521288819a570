// The host's controls. Each sends a mark, and the page then shows what the service made of it.

import { drawCalibration } from "./calibration.js";
import { $, button, h, show } from "./dom.js";
import { sentence } from "./format.js";
import { drawMarks, wordsFor } from "./marks.js";
import { accepted, answer, said, send, waiting } from "./outbox.js";
import { drawPlay } from "./play.js";
import { drawOut, drawRoles } from "./roles.js";
import { drawPhones, drawSeats } from "./seats.js";
import { drawSharing } from "./sharing.js";

const STEPS = ["start", "round", "pause", "resume", "end"];
const DUE = { before: "start", paused: "resume", over: "start" };
const PARTS = [
  drawSteps,
  drawQuestion,
  drawPlay,
  drawMarks,
  drawOut,
  drawRoles,
  drawSharing,
  drawSeats,
  drawPhones,
  drawCalibration,
];

export function drawHost(view, people) {
  for (const part of PARTS) part(view, people);
}

function drawSteps(view, people) {
  const kinds = accepted();
  const due = view.board?.winner && view.phase !== "over" ? "end" : DUE[view.phase];
  const step = (kind) => {
    const words = wordsFor({ kind }, people);
    const looks = { disabled: !kinds.includes(kind), class: kind === due && "main" };
    return button(words, () => send({ kind }, words), looks);
  };
  show($("steps"), STEPS.map(step));
  const pending = waiting().map(({ words }) => words);
  const { text, trouble } = said() ?? {};
  show(
    $("sent"),
    text && h("span", { class: trouble && "trouble" }, text),
    pending.length > 0 && h("span.pending", {}, `Pending: ${pending.join("; ")}.`),
  );
}

function drawQuestion() {
  const entry = waiting().find(({ question }) => question);
  if (!entry) return $("question").close();
  show(
    $("question"),
    h("h2", {}, entry.words),
    h("p", {}, sentence(entry.question)),
    h(
      "p.row",
      {},
      button("No, cancel", () => answer(entry, false)),
      button("Yes, do it", () => answer(entry, true), { class: "main" }),
    ),
  );
  $("question").oncancel = () => answer(entry, false);
  if (!$("question").open) $("question").showModal();
}
