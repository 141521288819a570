import { h } from "./dom.js";

export const UNKNOWN = "–";

export const percent = (share) => (share == null ? UNKNOWN : `${Math.round(100 * share)}%`);
export const words = (key) => key.replaceAll("_", " ");

export function clock(seconds) {
  if (seconds == null) return UNKNOWN;
  const whole = Math.round(seconds);
  const two = (part) => String(Math.floor(part)).padStart(2, "0");
  const hours = Math.floor(whole / 3600);
  const minutes = Math.floor(whole / 60) % 60;
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** Only a calibrated score may look like a probability. */
export function score(value, model) {
  return value == null || model?.calibrated ? percent(value) : value.toFixed(2);
}

export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

/** The service's words with a full stop and, if they stand alone, a capital. */
export function sentence(text, alone = true) {
  const ended = /[.?!]$/.test(text) ? text : `${text}.`;
  return alone ? ended.charAt(0).toUpperCase() + ended.slice(1) : ended;
}

/** A person's name, kept from turning the text around it right to left. */
export const named = (person) => h("bdi.name", { title: person.full }, person.name);
export const briefly = (person) => h("bdi.name", { title: person.full }, person.short);
export const listed = (people, each = named) =>
  people.map((person, at) => [at > 0 && ", ", each(person)]);

export function bar(length, label, title) {
  return h("span.share", { title }, h("i", { style: `width:${100 * length}%` }), h("b", {}, label));
}
