// The table from above: a seat for each person, and an arrow to whom they look at.

import { $, h, show } from "./dom.js";
import { named } from "./format.js";
import { leaders } from "./people.js";

const SEAT_SHAPE = 0.46; // height over width
const BEND = 0.07; // of an arrow's length, so that two who face each other get two arrows
const GLANCES = { screen: "looks down", away: "looks away" };

export function drawTable(view, people) {
  const { clientWidth: width, clientHeight: height } = $("stage");
  const { size, places, radii } = arrange(people, width, height);
  const stroke = Math.max(2.5, Math.min(width, height) / (70 + 4 * people.length));
  const gaze = view.roster?.layout !== "call";
  $("stage").style.setProperty("--seat", `${size}px`);
  show(
    $("stage"),
    h(
      "svg",
      { "aria-hidden": "true" },
      gaze && h("ellipse.top", { cx: width / 2, cy: height / 2, rx: radii.x, ry: radii.y }),
      people.map((person) => arrow(person, places, size, stroke)),
    ),
    people.map((person) => seat(person, people, places.get(person.id), view, gaze)),
  );
  const watchers = (person) => people.filter((other) => other.target === person.id).length;
  const watched = leaders(people, watchers);
  const heard = people.some((person) => person.speaking != null);
  show($("speakers"), list(people.filter((person) => person.speaks), heard ? "nobody" : "unknown"));
  show($("watched"), list(watched, people.some((person) => person.target) ? "nobody" : "unknown"));
}

function list(people, otherwise) {
  if (!people.length) return h("span.quiet", {}, otherwise);
  if (people.length > 2) return `${people.length} people`;
  return people.map((person, index) => [index > 0 && h("span", {}, "&"), named(person)]);
}

/** Seat everyone clockwise on an ellipse, in the largest seats that do not touch. */
function arrange(people, width, height) {
  const order = clockwise(people);
  for (let size = Math.min(width / 3.6, height / 2.9); ; size *= 0.96) {
    const radii = { x: (width - size) / 2 - 8, y: (height - size * SEAT_SHAPE) / 2 - 8 };
    const points = order.map((_, index) => {
      const angle = (2 * Math.PI * index) / order.length;
      return { x: width / 2 + radii.x * Math.sin(angle), y: height / 2 - radii.y * Math.cos(angle) };
    });
    const gap = order.length > 10 ? 1.1 : 1.45; // a small table has room for neighbours' arrows
    const roomy = points.slice(1).every((point, index) => apart(points[index], point, size) > gap);
    if (roomy || size < 12) {
      return { size, radii, places: new Map(order.map(({ id }, index) => [id, points[index]])) };
    }
  }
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
const spot = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** Every arrow has the same outline commands, so the browser can move it smoothly. */
function arrow(person, places, size, stroke) {
  const [from, to] = [places.get(person.id), places.get(person.target)];
  const outline = to ? swoop(from, to, size, stroke * (0.4 + person.weight)) : Array(9).fill(from);
  const [a, b, c, d, e, f, g, i, j] = outline.map(spot);
  return h("path.arrow", {
    class: person.speaks && "speaks",
    d: `M${a}Q${b} ${c}L${d}L${e}L${f}L${g}Q${i} ${j}Z`,
    opacity: to ? (0.35 + 0.65 * person.weight).toFixed(2) : 0,
    "data-target": to && person.target,
  });
}

function swoop(from, to, size, stroke) {
  const bend = between(from, to, 0.5);
  bend.x -= (to.y - from.y) * BEND;
  bend.y += (to.x - from.x) * BEND;
  const edge = (place) => between(place, bend, Math.min(0.95, 0.53 / apart(place, bend, size)));
  const [tail, tip] = [edge(from), edge(to)];
  const length = Math.hypot(tip.x - bend.x, tip.y - bend.y);
  const [dx, dy] = [(tip.x - bend.x) / length, (tip.y - bend.y) / length];
  const head = Math.min(3.4 * stroke, 1.5 * length);
  const neck = { x: tip.x - dx * head, y: tip.y - dy * head };
  const side = (point, offset) => ({ x: point.x - dy * offset, y: point.y + dx * offset });
  const flank = (sign) => [
    side(tail, sign * 0.25 * stroke),
    side(length > head ? bend : neck, sign * 0.4 * stroke),
    side(neck, sign * 0.5 * stroke),
    side(neck, sign * 1.5 * stroke),
  ];
  return [...flank(1), tip, ...flank(-1).reverse()];
}

function seat(person, people, { x, y }, view, gaze) {
  const target = people.find((other) => other.id === person.target);
  const notes = [
    person.deceiver && view.scores && "deceiver",
    person.unscored === "out of the game" && "out",
    person.speaks && "speaking",
    view.frame && !person.present && (person.player ? "no feed" : "moderator"),
    view.frame && gaze && !target && (GLANCES[person.target] ?? "gaze unknown"),
  ].filter(Boolean);
  const looks = [person.speaks && "speaks", !person.present && "absent"];
  return h(
    "div.seat",
    {
      class: [...looks, notes[0] === "deceiver" && "deceiver"].filter(Boolean).join(" "),
      style: `left:${x}px;top:${y}px;height:${SEAT_SHAPE}em`,
      role: "img",
      "aria-label": [person.name, ...notes, ...(target ? [`looks at ${target.name}`] : [])].join(", "),
    },
    named(person),
    notes.length > 0 && h("small", {}, notes[0]),
  );
}
