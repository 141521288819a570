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

/** A person's name, cut to fit and kept from turning the text around it right to left. */
export const named = (person) => h("bdi.name", { title: person.name }, person.name);

export function bar(length, label, title) {
  return h("span.share", { title }, h("i", { style: `width:${100 * length}%` }), h("b", {}, label));
}
