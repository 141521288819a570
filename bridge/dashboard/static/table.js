// The table from above: a seat for each person, and an arrow to whom they look at.

import { $, h, show } from "./dom.js";
import { briefly } from "./format.js";
import { leaders } from "./people.js";
import { turnOf } from "./track.js";

const SEAT_SHAPE = 0.56; // height over width
const BEND = 0.1; // of an arrow's length, so that two who face each other get two arrows
const INWARD = 0.3; // of the way to the middle, which keeps arrows clear of the seats between
const FULL_SIZE_LETTERS = 8; // a longer name gets smaller letters
const SMALL_SEAT_PX = 100; // below this, room for names matters more than room for arrows
const RING_STEPS = 72;
const GLANCES = { screen: "looks down", away: "looks away" };

export function drawTable(view, people) {
  const { clientWidth: width, clientHeight: height } = $("stage");
  const middle = { x: width / 2, y: height / 2 };
  const { size, places, radii } = arrange(people, middle);
  const stroke = Math.max(2.5, Math.min(width, height) / (70 + 4 * people.length));
  const gaze = view.roster?.layout !== "call";
  $("stage").style.setProperty("--seat", `${size}px`);
  show(
    $("stage"),
    h(
      "svg",
      { "aria-hidden": "true" },
      gaze && h("ellipse.top", { cx: middle.x, cy: middle.y, rx: radii.x, ry: radii.y }),
      people.map((person) => arrow(person, places, { middle, size, stroke })),
    ),
    people.map((person) => seat(person, people, places.get(person.id), view, gaze)),
  );
  const watchers = (person) => people.filter((other) => other.target === person.id).length;
  const watched = leaders(people, watchers).filter(
    (p, _, all) => all.length < 2 || watchers(p) > 1,
  );
  const heard = people.some((person) => person.speaking != null);
  show(
    $("speakers"),
    list(
      people.filter((person) => person.speaks),
      heard ? "nobody" : "unknown",
    ),
  );
  show(
    $("watched"),
    list(watched, people.some((person) => person.target) ? "no one person" : "unknown"),
  );
}

function list(people, otherwise) {
  if (!people.length) return h("span.quiet", {}, otherwise);
  if (people.length > 2) return `${people.length} people`;
  return people.map((person, index) => [index > 0 && " & ", briefly(person)]);
}

/** Seat everyone clockwise on an ellipse, in the largest seats that do not touch. */
function arrange(people, middle) {
  const order = clockwise(people);
  for (let size = Math.min(middle.x / 1.9, middle.y / 1.7); ; size *= 0.96) {
    const radii = { x: middle.x - size / 2 - 6, y: middle.y - (size * SEAT_SHAPE) / 2 - 6 };
    const points = spaced(order.length, radii).map(({ x, y }) => ({
      x: x + middle.x,
      y: y + middle.y,
    }));
    const gap = order.length > 10 || size < SMALL_SEAT_PX ? 1.12 : 1.4;
    const roomy = points.slice(1).every((point, index) => apart(points[index], point, size) > gap);
    if (roomy || size < 12) {
      return { size, radii, places: new Map(order.map(({ id }, index) => [id, points[index]])) };
    }
  }
}

/** Points around an ellipse: further apart along its top and bottom, as seats are wide. */
function spaced(count, radii) {
  const at = (step) => {
    const angle = (2 * Math.PI * step) / RING_STEPS;
    return { x: radii.x * Math.sin(angle), y: -radii.y * Math.cos(angle) };
  };
  const ways = [0];
  for (let step = 0; step < RING_STEPS; step++) {
    ways.push(ways[step] + apart(at(step), at(step + 1), 1));
  }
  return Array.from({ length: count }, (_, seat) => {
    const way = (ways.at(-1) * seat) / count;
    const step = ways.findLastIndex((before) => before <= way);
    return at(step + (way - ways[step]) / (ways[step + 1] - ways[step]));
  });
}

function clockwise(people) {
  if (!people.every((person) => person.position)) return people;
  const mean = (axis) => people.reduce((sum, p) => sum + p.position[axis], 0) / people.length;
  const bearing = ({ position: [x, y] }) => Math.atan2(x - mean(0), y - mean(1));
  return [...people].sort((a, b) => bearing(a) - bearing(b));
}

/** The distance between two points in seats: below 1, seats there would overlap. */
function apart(a, b, size) {
  return Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y) / SEAT_SHAPE) / size;
}

const between = (a, b, part) => ({ x: a.x + (b.x - a.x) * part, y: a.y + (b.y - a.y) * part });
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const spot = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function arrow(person, places, scale) {
  const [from, to] = [places.get(person.id), places.get(person.target)];
  if (!to) return null;
  const [a, b, c, d, e, f, g, i, j] = swoop(from, to, person.weight, scale).map(spot);
  return h("path.arrow", {
    class: person.speaks && "speaks",
    d: `M${a}Q${b} ${c}L${d}L${e}L${f}L${g}Q${i} ${j}Z`,
    opacity: (0.35 + 0.65 * person.weight).toFixed(2),
    "data-target": person.target,
  });
}

function swoop(from, to, weight, { middle, size, stroke: usual }) {
  const stroke = usual * (0.4 + weight);
  const bend = bendOf(from, to, middle, size);
  const edge = (place) => between(place, bend, Math.min(0.9, 0.53 / apart(place, bend, size)));
  const [tail, tip] = [edge(from), edge(to)];
  const neck = between(tip, bend, Math.min(0.9, (3.4 * stroke) / distance(tip, bend)));
  const beside = (point, a, b, strokes) => {
    const part = (strokes * stroke) / (distance(a, b) || 1);
    return { x: point.x - (b.y - a.y) * part, y: point.y + (b.x - a.x) * part };
  };
  const flank = (sign) => [
    beside(tail, tail, bend, sign * 0.25),
    beside(bend, tail, neck, sign * 0.4),
    beside(neck, bend, tip, sign * 0.5),
    beside(neck, bend, tip, sign * 1.5),
  ];
  return [...flank(1), tip, ...flank(-1).reverse()];
}

/** An arrow curves toward the middle, the more so if it would be squeezed between neighbours. */
function bendOf(from, to, middle, size) {
  const [x, y] = [(from.y - to.y) * BEND, (to.x - from.x) * BEND];
  const clear = (bend) => Math.min(apart(from, bend, size), apart(to, bend, size)) > 1;
  for (let inward = INWARD; ; inward += 0.05) {
    // The arrow back must be clear too, or the two would curve in by different amounts and meet.
    const half = between(between(from, to, 0.5), middle, inward);
    const bends = [1, -1].map((side) => ({ x: half.x + side * x, y: half.y + side * y }));
    if (inward > 0.9 || bends.every(clear)) return bends[0];
  }
}

function seat(person, people, { x, y }, view, gaze) {
  const target = people.find((other) => other.id === person.target);
  const { leader, team } = turnOf(view.board);
  const lost = view.frame && person.fed && !person.present;
  const notes = [
    person.deceiver && view.scores && "deceiver",
    person.out && "out",
    person.speaks && "speaking",
    person.id === leader && "★ leader",
    team.includes(person.id) && "on the team",
    !person.player && "moderator",
    lost && "no feed",
    person.present && gaze && !target && (GLANCES[person.target] ?? "gaze unknown"),
  ].filter(Boolean);
  const fit = Math.max(0.7, Math.min(1, FULL_SIZE_LETTERS / person.short.length));
  const looks = [
    person.speaks && "speaks",
    (lost || person.out) && "absent",
    team.includes(person.id) && "member",
  ];
  return h(
    "div.seat",
    {
      class: [...looks, notes[0] === "deceiver" && "deceiver"].filter(Boolean).join(" "),
      style: `left:${x}px;top:${y}px;height:${SEAT_SHAPE}em;--fit:${fit}`,
      role: "img",
      "aria-label": [person.full, ...notes, ...(target ? [`looks at ${target.full}`] : [])].join(
        ", ",
      ),
    },
    briefly(person),
    notes.length > 0 && h("small", {}, notes[0]),
  );
}
