// Joins roster, frame, statuses and roles into one record a person.

import { shorten } from "./names.js";

const SPEAKING = 0.5; // of the second
const NAME_LETTERS = 32;
const SHORT_LETTERS = 16; // where there is little room, such as on a seat

const byId = (object) => new Map(Object.entries(object ?? {}));

export function peopleOf({ ids = [], roster, frame, statuses, roles, main_reasons, out = [] }) {
  const seats = new Map(roster?.participants.map((seat) => [seat.id, seat]));
  const [scores, feeds, reasons] = [frame?.participants, statuses, main_reasons].map(byId);
  const full = ids.map((id) => seats.get(id)?.name || id);
  const [names, shorts] = [shorten(full, NAME_LETTERS), shorten(full, SHORT_LETTERS)];
  return ids.map((id, index) => {
    const [seat, score] = [seats.get(id), scores.get(id) ?? {}];
    const [target, weight] = [...byId(score.looks_at)].sort((a, b) => b[1] - a[1])[0] ?? [];
    return {
      ...score,
      id,
      full: full[index],
      name: names[index],
      short: shorts[index],
      player: seat?.player ?? true,
      position: seat?.position,
      status: feeds.get(id),
      fed: Boolean(feeds.has(id) || score.present || score.talk_s != null),
      reason: reasons.get(id),
      deceiver: roles?.deceivers.includes(id),
      out: out.includes(id),
      speaks: score.speaking >= SPEAKING,
      target,
      weight,
    };
  });
}

/** The people with these ids, in seat order. Someone who has left is named by their id. */
export function among(people, ids) {
  const gone = ids.filter((id) => !people.some((person) => person.id === id));
  return [
    ...people.filter((person) => ids.includes(person.id)),
    ...gone.map((id) => ({ id, full: id, name: id, short: id })),
  ];
}

/** Those with the highest value, if it is above zero. */
export function leaders(people, valueOf) {
  const values = people.map((person) => valueOf(person) ?? 0);
  const highest = Math.max(...values);
  return people.filter((_, seat) => values[seat] === highest && highest > 0);
}
