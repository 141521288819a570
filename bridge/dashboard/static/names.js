// Shortens names so that no two people look alike.

const HEAD = 4; // letters kept from the start of a name whose middle is left out
const segmenter = new Intl.Segmenter();

const lettersOf = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** Return the names in at most about `room` letters each. Any that still match get their seat. */
export function shorten(names, room) {
  const spelled = names.map((name) => lettersOf(name.trim().replace(/\s+/g, " ")));
  const cuts = spelled.map((name) => {
    const shared = spelled.map((other) => name.findIndex((letter, at) => letter !== other[at]));
    return cut(name, Math.max(0, ...shared), room);
  });
  const alike = (text) => cuts.filter((other) => other === text).length > 1;
  return cuts.map((text, seat) => (alike(text) ? `${text} (${seat + 1})` : text));
}

/** Keep the start, and the place at which the name first differs from the one most like it. */
function cut(name, differs, room) {
  if (name.length <= room) return name.join("");
  const breaks = name.flatMap((letter, at) => (/[\s\-_]/.test(letter) ? [at] : []));
  const part = (from, to) => name.slice(from, to).join("") + (to < name.length ? "…" : "");
  if (differs < room - 2) {
    return part(0, breaks.findLast((at) => differs <= at && at < room) ?? room - 1);
  }
  const most = room - HEAD - 2;
  const word = (breaks.findLast((at) => at < differs) ?? -1) + 1;
  const from = differs - word < most ? word : Math.min(differs - 2, name.length - most);
  const tail = Math.min(most, name.length - from);
  const head = Math.max(HEAD, Math.min(breaks[0] ?? room, room - tail - 1));
  return part(0, head) + part(from, from + tail);
}
