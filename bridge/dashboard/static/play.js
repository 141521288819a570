// Entering a team, a vote and a mission by tapping seats.

import { chips, toggled } from "./chips.js";
import { $, button, h, show } from "./dom.js";
import { count, listed, named } from "./format.js";
import { wordsFor } from "./marks.js";
import { accepted, expected, redraw, send } from "./outbox.js";
import { among } from "./people.js";

export const PLAY_KINDS = ["team", "vote", "mission"];
const TITLES = { team: "Team", vote: "Vote", mission: "Mission" };

// What the host has tapped so far: kind, leader, picked, and replaces for a correction.
let draft = {};
let drafted = null; // the point of the game at which the draft began

function change(fields) {
  draft = { ...draft, ...fields };
  redraw();
}

function begin(fields) {
  draft = {};
  change(fields);
}

/** Open a mark for correction. */
export function correct({ id, kind, participant, team, approve }) {
  begin({ kind, replaces: id, leader: participant, picked: kind === "team" ? team : approve });
  $("play").scrollIntoView({ block: "nearest" });
}

/** The board's next step, carried past the marks that are still pending. */
function nextStep(board, players) {
  let { expects: kind, leader, mission } = board;
  for (const mark of expected()) {
    if (mark.kind === "start") [kind, leader, mission] = ["team", null, 1];
    if (mark.kind === "mission") [kind, mission] = ["team", mission + 1];
    if (mark.kind === "vote") kind = 2 * mark.approve.length > players.length ? "mission" : "team";
    if (mark.kind === "team") {
      const seat = players.findIndex(({ id }) => id === mark.participant);
      [kind, leader] = ["vote", seat < 0 ? null : players[(seat + 1) % players.length].id];
    }
  }
  return { kind, leader, mission, size: board.missions[mission - 1]?.size };
}

/** The team that a vote or a mission is about. */
function teamBefore(view, id) {
  const marks = [...(view.log?.marks ?? []), ...expected()];
  const earlier = id
    ? marks.slice(
        0,
        marks.findIndex((mark) => mark.id === id),
      )
    : marks;
  return earlier.findLast(({ kind }) => kind === "team")?.team ?? [];
}

export function drawPlay(view, people) {
  const kinds = accepted().filter((kind) => PLAY_KINDS.includes(kind));
  $("play").hidden = !(draft.replaces || (view.board && kinds.length && people.length));
  if ($("play").hidden) return;
  const players = people.filter((person) => person.player && (draft.replaces || !person.out));
  const next = view.board ? nextStep(view.board, players) : {};
  // What is tapped while Start game is pending belongs to the game that it starts.
  const [coming, dealt] = [null, view.deal].map((deal) =>
    [view.meeting, deal, next.kind, next.mission].join(),
  );
  const point = expected().some((mark) => mark.kind === "start") ? coming : dealt;
  if (![point, coming].includes(drafted) && !draft.replaces) draft = {};
  drafted = point;
  const kind = draft.kind ?? next.kind;
  const submit = (fields) => {
    const mark = { kind, ...fields, replaces: draft.replaces };
    draft = {};
    send(mark, `${mark.replaces ? "Correction: " : ""}${wordsFor(mark, people)}`);
  };
  const tab = (own) =>
    button(TITLES[own], () => begin({ kind: own }), {
      pressed: own === kind,
      disabled: !kinds.includes(own),
    });
  const team = among(people, teamBefore(view, draft.replaces));
  const form = { team: teamForm, vote: voteForm, mission: missionForm }[kind];
  show(
    $("play"),
    draft.replaces
      ? h(
          "div.tabs",
          {},
          h("b", {}, `Correct the ${kind}`),
          button("Cancel", () => begin({})),
        )
      : h("div.tabs", {}, PLAY_KINDS.map(tab)),
    form?.({ players, team, next, submit }) ??
      h("p", {}, "The track is decided. Press End game before players reveal their roles."),
  );
}

function teamForm({ players, next, submit }) {
  const { leader = next.leader ?? undefined, picked = [] } = draft;
  if (leader === undefined || draft.choosing) {
    const choose = (id) => change({ leader: id, choosing: false });
    return [
      h("p", {}, "Tap the leader."),
      chips(players, [leader], choose),
      h(
        "div.row",
        {},
        button("Leader unknown", () => choose(null)),
      ),
    ];
  }
  const size = draft.replaces ? null : next.size;
  const who = leader ? named(among(players, [leader])[0]) : "The leader";
  const team = among(players, picked).map(({ id }) => id);
  return [
    h("p", {}, who, ` picks ${size ? `a team of ${size}` : "a team"}. Tap its members.`),
    chips(players, picked, (id) => change({ picked: toggled(picked, id) })),
    h(
      "div.row",
      {},
      button("Other leader", () => change({ choosing: true })),
      button(
        `Enter team (${picked.length}${size ? ` of ${size}` : ""})`,
        () => submit({ participant: leader, team }),
        { disabled: !picked.length, class: picked.length === (size ?? picked.length) && "main" },
      ),
    ),
  ];
}

function voteForm({ players, team, submit }) {
  const { picked = [] } = draft;
  const everyone = players.map(({ id }) => id);
  const approve = everyone.filter((id) => picked.includes(id));
  return [
    h("p", {}, "Tap those who approve ", listed(team), "."),
    chips(players, picked, (id) => change({ picked: toggled(picked, id) })),
    h(
      "div.row",
      {},
      button("Everyone", () => change({ picked: everyone })),
      // It stands where "Enter team" stood, so a double tap there must not enter a vote.
      button(
        `Enter vote (${approve.length} for, ${players.length - approve.length} against)`,
        (event) => event.detail > 1 || submit({ approve }),
        { class: "main" },
      ),
    ),
  ];
}

function missionForm({ team, submit }) {
  const result = (_, fails) =>
    button(fails ? count(fails, "fail") : "No fails", () => submit({ fails }));
  return [
    h("p", {}, "How many fail cards did ", listed(team), " play?"),
    h("div.chips", {}, Array.from({ length: team.length + 1 }, result)),
  ];
}
