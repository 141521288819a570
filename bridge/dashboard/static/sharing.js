// Which screens get the scores, and the links to those screens.

import { query } from "./connection.js";
import { $, button, h, show } from "./dom.js";
import { request } from "./outbox.js";

const CHOICES = { host: "Only the host", audience: "Audience too", players: "Reveal to everyone" };
const PAGES = [
  ["Players' page", "players", "players"],
  ["Audience's page", "audience", "audience"],
  ["Stream overlay", "overlay", "audience"],
];

export function drawSharing(view) {
  const choice = ([link, label]) =>
    button(label, () => request("showing", { shown_to: link }), {
      pressed: link === view.shown_to,
    });
  const page = ([label, path, link]) => {
    const pin = query.has("meeting") || view.meetings.length > 1 ? { meeting: view.meeting } : {};
    const href = `${path}?${new URLSearchParams({ ...pin, token: view.tokens[link] })}`;
    return h("a", { href, target: "_blank" }, label);
  };
  show($("shown"), CHOICES[view.shown_to].toLowerCase());
  show(
    $("sharing"),
    h("div.tabs", {}, Object.entries(CHOICES).map(choice)),
    h("p.quiet", {}, "The overlay counts as audience. The next start hides the scores again."),
    h("p.row", {}, PAGES.map(page)),
  );
}
