// The host's marks wait here, with the time at which they were made, until the service has
// applied them. They are sent one at a time and again until then, and they outlast a reload.

import { ask } from "./connection.js";
import { sentence } from "./format.js";

const STORE = "pending marks";
const RETRY_MS = 1000;
const DOUBLE_TAP_MS = 1000;
const KEPT_MS = 12 * 3600 * 1000; // so that no mark waits for the next game night
const SHOWN_BY_MS = 3000; // an update this long after a receipt surely holds the mark

// What may follow a mark that the service has yet to judge.
const PLAYING = ["start", "round", "pause", "end", "out", "team"];
const AFTER = {
  start: PLAYING,
  resume: PLAYING,
  pause: ["start", "resume", "end"],
  end: ["start"],
  team: [...PLAYING, "vote", "mission"],
  vote: [...PLAYING, "mission"],
  mission: PLAYING,
};

let view = null;
let sending = false;
let latest = {}; // the last tap
let outcome = null;

export const changes = new EventTarget();
export const redraw = () => changes.dispatchEvent(new Event("change"));

const stored = () =>
  JSON.parse(localStorage.getItem(STORE) ?? "[]").filter(
    (entry) => Date.now() < entry.made_ms + KEPT_MS,
  );
const store = (entries) => localStorage.setItem(STORE, JSON.stringify(entries));
const drop = ({ mark }) => store(stored().filter((entry) => entry.mark.id !== mark.id));
const amend = ({ mark }, change) =>
  store(stored().map((entry) => (entry.mark.id === mark.id ? { ...entry, ...change } : entry)));
const newId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");

/** This meeting's entries: {mark, words}, with `question` if the service has asked one. */
export const waiting = () => stored().filter((entry) => entry.meeting === view?.meeting);

/** The marks that will stand once those that wait are applied, without corrections. */
export function expected() {
  const marks = waiting().map(({ mark }) => mark);
  const undone = (id) => marks.some((mark) => mark.undoes === id);
  const logged = (id) => view.log?.marks.some((mark) => mark.id === id);
  return marks.filter(({ id, replaces }) => !(replaces || undone(id) || logged(id)));
}

/** The kinds of mark that make sense now. */
export function accepted() {
  if (view.state === "ended") return [];
  const last = expected().findLast(({ kind }) => kind in AFTER);
  return last ? AFTER[last.kind] : (view.log?.accepts ?? PLAYING);
}

/** What became of the host's latest action: {text, trouble}, or null. */
export const said = () => outcome;

export function say(text, trouble = false) {
  outcome = text && { text, trouble };
  redraw();
}

/** Ask the server for something that is not worth repeating, and say so if it fails. */
export async function request(path, message) {
  const { status, body } = await ask(path, { meeting: view.meeting }, message);
  say(status !== 204 && `Not done: ${sentence(body.reason ?? body, false)}`, true);
  return status === 204;
}

export function send(mark, words) {
  const [tap, now] = [JSON.stringify(mark), Date.now()];
  if (tap === latest.tap && now - latest.now < DOUBLE_TAP_MS) return;
  latest = { tap, now };
  const second = view.now_s == null ? null : Math.floor(view.now_s + (now - view.heard_ms) / 1000);
  const whole = { ...mark, id: newId(), second, session: view.session };
  store([...stored(), { meeting: view.meeting, mark: whole, words, made_ms: now }]);
  say(null);
  deliver();
}

/** Answer the service's question. A new id keeps the question's receipt from being taken again. */
export function answer(entry, yes) {
  if (yes) amend(entry, { mark: { ...entry.mark, id: newId(), confirmed: true }, question: null });
  else drop(entry);
  say(null);
  deliver();
}

/** Take a new view, and let go of the marks that it shows or can never show. */
export function settle(next) {
  const run = (of) => of && [of.meeting, of.session, of.state === "ended"].join();
  if (run(next) !== run(view)) outcome = null;
  view = next;
  for (const entry of waiting()) {
    const { mark, words, applied_ms: applied } = entry;
    const replaced = view.session && mark.session && view.session !== mark.session;
    if (view.applied.includes(mark.id) || (applied && view.heard_ms > applied + SHOWN_BY_MS)) {
      const kept = view.recording ? "recorded" : "applied, but this meeting is not being recorded";
      if (!outcome?.trouble) outcome = { text: `${words}: ${kept}.` }; // a refusal stays in sight
      drop(entry);
    } else if ((replaced || view.state === "ended") && !applied) {
      outcome = { text: `${words}: the meeting ended before it was confirmed.`, trouble: true };
      drop(entry);
    }
  }
  deliver();
}

async function deliver() {
  if (sending) return;
  sending = true;
  for (;;) {
    const entry = waiting().find((each) => !each.applied_ms);
    if (!entry || entry.question) break;
    const { status, body } = await ask("marks", { meeting: entry.meeting }, entry.mark);
    if (status === 204) {
      amend(entry, { applied_ms: Date.now() });
    } else if (body.outcome === "questioned") {
      amend(entry, { question: body.reason });
    } else if (status === 400 || status === 409) {
      drop(entry);
      say(`${entry.words} was refused: ${sentence(body.reason ?? body, false)}`, true);
    } else {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    redraw();
  }
  sending = false;
}
