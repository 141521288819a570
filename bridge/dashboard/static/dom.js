// Views describe what they want with h(), and show() changes only what differs, so focus, scroll
// positions and transitions survive an update. Text only ever becomes a text node or an attribute.

const SVG = "http://www.w3.org/2000/svg";
const shown = new WeakMap();

export const $ = (id) => document.getElementById(id);

/** h("p.note", {title: "..."}, "text", ...). A child that is null or false is left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, attributes.class].filter(Boolean).join(" ");
  return { tag, attributes: { ...attributes, class: names || null }, children };
}

/** A button that is pressed or not, if `pressed` is given. */
export function button(label, onclick, { pressed, ...attributes } = {}) {
  const state = pressed == null ? null : String(pressed);
  return h("button", { type: "button", onclick, "aria-pressed": state, ...attributes }, label);
}

export function show(parent, ...wanted) {
  const children = wanted.flat(Infinity).filter((child) => child != null && child !== false);
  let node = parent.firstChild;
  for (const child of children) {
    if (!node || node.localName !== child.tag) {
      const made = create(child, parent);
      node ? node.replaceWith(made) : parent.append(made);
      node = made;
    }
    if (child.tag) {
      setAttributes(node, child.attributes);
      show(node, child.children);
    } else if (node.data !== String(child)) {
      node.data = child;
    }
    node = node.nextSibling;
  }
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function create({ tag }, parent) {
  if (!tag) return document.createTextNode("");
  return document.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
}

function setAttributes(node, attributes) {
  const before = shown.get(node) ?? {};
  for (const name of Object.keys({ ...before, ...attributes })) {
    const value = attributes[name];
    if (value === before[name]) continue;
    // The security policy forbids style attributes, but not this.
    if (name === "style") node.style.cssText = value ?? "";
    else if (name.startsWith("on")) node[name] = value;
    else if (value == null || value === false) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  shown.set(node, attributes);
}
