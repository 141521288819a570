// The order of the seats, and who may join by phone.

import { $, button, h, show } from "./dom.js";
import { listed, named } from "./format.js";
import { redraw, request } from "./outbox.js";
import { among } from "./people.js";

let drag = null; // {id, order}, while a seat is held
let doomed = null; // the person whose Remove was pressed once

const inOrder = (people, ids) => ids.flatMap((id) => among(people, [id]));
const moved = (ids, id, place) => ids.filter((other) => other !== id).toSpliced(place, 0, id);
const reseat = (order) => request("seats", { order });

export function drawSeats(view, people) {
  const { roster, ids, proposed_order: proposed } = view;
  $("seats").parentNode.hidden = !roster?.live || view.state === "ended" || !people.length;
  const list = () => $("seats").querySelector("ol");
  const hold = (id) => (event) => {
    drag = { id, order: ids };
    list().setPointerCapture(event.pointerId);
    redraw();
  };
  const move = ({ clientY }) => {
    if (!drag) return;
    const above = [...list().children].filter(
      (row) => row.getBoundingClientRect().bottom < clientY,
    );
    drag.order = moved(drag.order, drag.id, above.length);
    redraw();
  };
  const release = async ({ type }) => {
    const order = drag?.order;
    drag = null;
    if (type === "pointerup" && order && order.join() !== ids.join()) await reseat(order);
    redraw();
  };
  const step = (id) => (event) => {
    const place = ids.indexOf(id) + { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!(place in ids)) return;
    event.preventDefault();
    list().children[place].firstChild.focus();
    reseat(moved(ids, id, place));
  };
  const remove = (id) => () => {
    if (doomed === id) request("seats", { remove: id });
    doomed = doomed === id ? null : id;
    redraw();
  };
  const row = (person) =>
    h(
      "li",
      { class: person.id === drag?.id && "held" },
      button("↕", null, {
        class: "handle",
        "aria-label": `Move ${person.name}`,
        onpointerdown: hold(person.id),
        onkeydown: step(person.id),
      }),
      h("span", {}, named(person)),
      button(doomed === person.id ? "Really remove?" : "Remove", remove(person.id)),
    );
  const pointer = { onpointermove: move, onpointerup: release, onpointercancel: release };
  show(
    $("seats"),
    h("p.quiet", {}, "Drag people into clockwise order, as seen from above."),
    h("ol.lines", pointer, inOrder(people, drag?.order ?? ids).map(row)),
    roster?.order_stated === false && button("This order is right", () => reseat(ids)),
    proposed && [
      h("p", {}, "People's looks suggest ", listed(inOrder(people, proposed)), "."),
      button("Use the suggested order", () => reseat(proposed), { class: "main" }),
    ],
  );
}

export function drawPhones({ phones }) {
  $("phones").hidden = $("pocket").hidden = !phones;
  if (!phones) return;
  const { open, link, advice } = phones;
  show(
    $("join"),
    open
      ? [
          h("img.code", { src: "codes/join", alt: "The code with which players join" }),
          h("p", {}, "Players scan this code, or open ", h("a", { href: link }, link)),
          h("p.quiet", {}, advice),
        ]
      : h("p", {}, "The table is closed. Those who are seated can still come back."),
    button(open ? "Close the table" : "Open the table", () =>
      request("admission", { open: !open }),
    ),
  );
  show(
    $("own"),
    $("pocket").open && [
      h("p.trouble", {}, "Whoever scans this code sees the scores and can send marks."),
      h("img.code", { src: "codes/host", alt: "The host's own code" }),
    ],
  );
}
