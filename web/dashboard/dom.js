// Builds and updates elements. Strings only ever become text nodes or attribute values, so nothing
// from a repository can turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

const HANDLERS = /** @type {const} */ (["onclick", "onchange", "ontoggle"]);

/** @param {Child} child @returns {(Node | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (child == null || child === false) return [];
  return [child instanceof Node ? child : String(child)];
}

/** @param {HTMLElement | SVGElement} element @param {Attributes} attributes @param {Child} children */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (name === "style")
      element.style.cssText = String(value); // the policy bars the attribute
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...flatten(children));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  build(element, attributes, children);
  return element;
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {...Child} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  build(element, attributes, children);
  return element;
}

/** @param {Element} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...flatten(children));
}

/** @param {HTMLElement} old @param {HTMLElement} wanted */
function copyAttributes(old, wanted) {
  for (const name of old.getAttributeNames())
    if (name !== "open" && !wanted.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) Object.assign(old, { [name]: wanted[name] });
}

/**
 * Like fill(), but keeps the elements that are there already, and with them the focus, a click
 * under way and open details. A handler must therefore find its element through its event.
 * @param {Element} parent @param {...Child} children
 */
export function patch(parent, ...children) {
  const wanted = flatten(children).map((node) =>
    typeof node === "string" ? new Text(node) : node,
  );
  const present = [...parent.childNodes];
  present.slice(wanted.length).forEach((node) => node.remove());
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old instanceof Element) {
      copyAttributes(/** @type {HTMLElement} */ (old), /** @type {HTMLElement} */ (node));
      patch(old, [...node.childNodes]);
    } else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  });
}

/** @param {Child} title @param {Child} aside @param {...Child} children */
export function card(title, aside, ...children) {
  const head = h(
    "header",
    { class: "spread" },
    h("h2", {}, title),
    h("span", { class: "muted" }, aside),
  );
  return h("section", { class: "card" }, head, children);
}

/** @param {...Child} children */
export const muted = (...children) => h("span", { class: "muted" }, children);
/** @param {...Child} children */
export const note = (...children) => h("p", { class: "muted" }, children);
/** @param {...Child} children */
export const code = (...children) => h("code", {}, children);
/** @param {string} href @param {...Child} children */
export const link = (href, ...children) => h("a", { href }, children);
/** A message of the daemon's, whose commands stand in backticks. @param {string} message */
export const prose = (message) =>
  message.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? code(part) : part));
/** @param {...Child} children */
export const warning = (...children) => h("p", { class: "warning" }, children);

/** The parts that are there, with `separator` between them. @param {Child[]} parts */
export function joined(parts, separator = " · ") {
  return parts.filter(Boolean).map((part, index) => [index > 0 && separator, part]);
}

/**
 * A table that scrolls sideways where it must. A heading that ends in ">" aligns its column right.
 * @param {string[]} headings @param {Child[][]} rows
 */
export function table(headings, rows) {
  const classes = headings.map((heading) => heading.endsWith(">") && "number");
  const head = headings.map((text, i) =>
    h("th", { scope: "col", class: classes[i] }, text.replace(/>$/, "")),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell, i) => h("td", { class: classes[i] }, cell)),
    ),
  );
  return h(
    "div",
    { class: "scroll" },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/**
 * @param {string} label @param {(string | number)[][]} options values and their names
 * @param {string | number | null | undefined} chosen @param {(value: string) => void} choose
 */
export function picker(label, options, chosen, choose) {
  const list = options.map(([value, name]) =>
    h("option", { value, selected: `${value}` === `${chosen ?? ""}` }, name),
  );
  const select = h(
    "select",
    { "aria-label": label, onchange: (event) => choose(event.target.value) },
    list,
  );
  return h("label", { class: "picker" }, h("span", {}, label), select);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const TOAST_MILLISECONDS = 6000;
let toastTimer = 0;

/** Says briefly how an action went. @param {string} message */
export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), TOAST_MILLISECONDS);
}
