// Taking a player out, and each game's roles.

import { chips, toggled } from "./chips.js";
import { $, button, h, show } from "./dom.js";
import { listed } from "./format.js";
import { wordsFor } from "./marks.js";
import { accepted, redraw, send } from "./outbox.js";
import { among } from "./people.js";

const REVEALED = {
  "Take out": null,
  "Take out as deceiver": "deceiver",
  "Take out as loyal": "loyal",
};
const OUTCOMES = { "They won": true, "They lost": false, "Outcome unknown": null };

let leaver = null;
let draft = null; // of one game's roles: it stays with that game when the next one starts

export function drawOut(view, people) {
  const players = people.filter((person) => person.player && !person.out);
  const chosen = players.some(({ id }) => id === leaver);
  const take = ([label, role]) => {
    const mark = { kind: "out", participant: leaver, role };
    const act = () => {
      leaver = null;
      send(mark, wordsFor(mark, people));
    };
    return button(label, act, { disabled: !chosen });
  };
  const pick = (id) => {
    leaver = id;
    redraw();
  };
  $("out").parentNode.hidden = !accepted().includes("out");
  show(
    $("out"),
    chips(players, [leaver], pick),
    h("div.row", {}, Object.entries(REVEALED).map(take)),
  );
}

export function drawRoles(view, people) {
  const games = view.log?.games ?? [];
  if (draft?.session !== view.session || !games.some(({ name }) => name === draft.name))
    draft = null;
  const latest = games.findLast((game) => game.end_second != null) ?? games.at(-1);
  if (!latest) return show($("roles"), h("p.quiet", {}, "No game has been played yet."));
  const { name, deceivers, deceivers_won: won } = draft ?? latest;
  const edit = (game) => {
    draft = { ...(draft ?? latest), ...game, session: view.session };
    redraw();
  };
  const save = (fields) => {
    const mark = { kind: "roles", game: name, ...fields };
    draft = null;
    send(mark, wordsFor(mark, people));
  };
  const row = (game) =>
    h(
      "li",
      {},
      button(`Game ${game.name}`, () => edit(game), { pressed: game.name === name }),
      h(
        "span",
        {},
        game.deceivers?.length ? listed(among(people, game.deceivers)) : "no roles saved",
      ),
    );
  const outcome = ([label, value]) =>
    button(label, () => edit({ deceivers_won: value }), { pressed: value === won });
  const picked = deceivers ?? [];
  // Someone who has left since may have been a deceiver in an earlier game.
  const players = among(people, [
    ...new Set([...people.filter((p) => p.player).map((p) => p.id), ...picked]),
  ]);
  const saved = games.find((game) => game.name === name).deceivers?.length;
  const ended = view.state === "ended";
  show(
    $("roles"),
    h("ul.lines", {}, games.map(row)),
    h("p", {}, `Tap the deceivers of game ${name}.`),
    chips(players, picked, (id) => edit({ deceivers: toggled(picked, id) })),
    h("div.tabs", {}, Object.entries(OUTCOMES).map(outcome)),
    h(
      "div.row",
      {},
      button("Clear roles", () => save({ deceivers: [] }), { disabled: ended || !saved }),
      button("Save roles", () => save({ deceivers: picked, deceivers_won: won }), {
        disabled: ended || !picked.length,
        class: "main",
      }),
    ),
  );
}
