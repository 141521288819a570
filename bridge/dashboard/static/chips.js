// Seats to tap.

import { button, h } from "./dom.js";
import { named } from "./format.js";

/** A button for each person, in seat order. Those whose ids are in `picked` are pressed. */
export function chips(people, picked, tap) {
  const chip = (person) =>
    button(named(person), () => tap(person.id), { pressed: picked.includes(person.id) });
  return h("div.chips", {}, people.map(chip));
}

export const toggled = (ids, id) =>
  ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
