// The marks that stand and those that wait, each with a way back.

import { $, button, h, show } from "./dom.js";
import { clock, count } from "./format.js";
import { expected, send, waiting } from "./outbox.js";
import { among } from "./people.js";
import { PLAY_KINDS, correct } from "./play.js";

export function wordsFor(mark, people) {
  const names = (ids) =>
    among(people, ids)
      .map(({ short }) => short)
      .join(", ");
  const who = mark.participant && names([mark.participant]);
  const label = mark.label ? ` ${mark.label}` : "";
  const game = mark.game ? ` of game ${mark.game}` : "";
  return {
    start: () => `Start game${label}`,
    round: () => `Next round${label}`,
    pause: () => "Pause",
    resume: () => "Resume",
    end: () => "End game",
    out: () => `${who} is out${mark.role ? `, ${mark.role}` : ""}`,
    roles: () => `${mark.deceivers.length ? "Save" : "Clear"} the roles${game}`,
    team: () => `${who ? `${who} proposes` : "Team:"} ${names(mark.team)}`,
    vote: () => `Approved by ${names(mark.approve) || "nobody"}`,
    mission: () => `Mission with ${count(mark.fails, "fail")}`,
  }[mark.kind]();
}

export function drawMarks(view, people) {
  const standing = view.log?.marks.filter(({ kind }) => kind !== "look") ?? [];
  const pending = expected().filter(({ kind }) => kind !== "undo");
  const changing = waiting().flatMap(({ mark }) => [mark.undoes, mark.replaces]);
  const row = (mark) => {
    const words = wordsFor(mark, people);
    const disabled = view.state === "ended" || changing.includes(mark.id);
    const undo = () => send({ kind: "undo", undoes: mark.id }, `Undo “${words}”`);
    const control = (label, action) =>
      button(label, action, { disabled, "aria-label": `${label}: ${words}` });
    return h(
      "li",
      { class: pending.includes(mark) && "pending" },
      h("time", {}, clock(mark.second)),
      h("span", {}, words, pending.includes(mark) && " (pending)"),
      PLAY_KINDS.includes(mark.kind) && control("Correct", () => correct(mark)),
      // The list moves up after an undo, so a double tap would take back another mark.
      control("Undo", (event) => event.detail > 1 || undo()),
    );
  };
  const rows = [...standing, ...pending].map(row).reverse();
  show($("marks"), rows.length ? rows : h("li.quiet", {}, "Nothing is marked yet."));
}
