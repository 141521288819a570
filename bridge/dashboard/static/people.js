// Joins roster, frame, statuses and roles into one record a person.

const SPEAKING = 0.5; // of the second

const byId = (object) => new Map(Object.entries(object ?? {}));

export function peopleOf({ ids = [], roster, frame, statuses, roles }) {
  const seats = new Map(roster?.participants.map((seat) => [seat.id, seat]));
  const [scores, feeds] = [byId(frame?.participants), byId(statuses)];
  return ids.map((id) => {
    const [seat, score] = [seats.get(id), scores.get(id) ?? {}];
    const [target, weight] = [...byId(score.looks_at)].sort((a, b) => b[1] - a[1])[0] ?? [];
    return {
      ...score,
      id,
      name: seat?.name || id,
      player: seat?.player ?? true,
      position: seat?.position,
      status: feeds.get(id),
      deceiver: roles?.deceivers.includes(id),
      speaks: score.speaking >= SPEAKING,
      target,
      weight,
    };
  });
}

/** Those with the highest value, if it is above zero. */
export function leaders(people, valueOf) {
  const values = people.map((person) => valueOf(person) ?? 0);
  const highest = Math.max(...values);
  return people.filter((_, seat) => values[seat] === highest && highest > 0);
}
