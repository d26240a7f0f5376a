// Makes elements, and brings those on the screen up to date. A string only ever becomes text.

/** @typedef {string | number | boolean | null | undefined | ((event: any) => void)} Value */
/** @typedef {Record<string, Value>} Attributes */

/** @type {WeakMap<Node, Attributes>} */
const attributesOf = new WeakMap();

/**
 * @param {HTMLElement | SVGElement} element
 * @param {Attributes} attributes
 */
function assign(element, attributes) {
  const before = attributesOf.get(element) ?? {};
  for (const name of Object.keys({ ...before, ...attributes })) {
    const value = attributes[name];
    if (value === before[name]) continue;
    if (name.startsWith("on")) Reflect.set(element, name, value ?? null);
    // The content security policy allows no style attribute.
    else if (name === "style") element.style.cssText = String(value ?? "");
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  attributesOf.set(element, attributes);
}

/**
 * @param {Node} parent
 * @param {Child} child
 */
function adopt(parent, child) {
  if (Array.isArray(child)) for (const each of child) adopt(parent, each);
  else if (child instanceof Node) parent.appendChild(child);
  else if (child || child === 0) parent.appendChild(document.createTextNode(String(child)));
}

/**
 * @param {string} namespace
 * @returns {(tag: string, attributes?: Attributes, ...children: Child[]) => Element}
 */
const maker =
  (namespace) =>
  (tag, attributes = {}, ...children) => {
    const element = /** @type {HTMLElement} */ (document.createElementNS(namespace, tag));
    assign(element, attributes);
    adopt(element, children);
    return element;
  };

export const h = maker("http://www.w3.org/1999/xhtml");
export const svg = maker("http://www.w3.org/2000/svg");

/**
 * Makes `shown` like `wanted` in place, so that focus, selection and scrolling outlast an update.
 * @param {Node} shown
 * @param {Node} wanted
 */
export function morph(shown, wanted) {
  if (shown instanceof HTMLElement || shown instanceof SVGElement)
    assign(shown, attributesOf.get(wanted) ?? {});
  else if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
  if (shown instanceof HTMLInputElement && !shown.matches(":active"))
    shown.value = shown.defaultValue;

  const [old, fresh] = [[...shown.childNodes], [...wanted.childNodes]];
  for (const [index, child] of fresh.entries()) {
    if (index >= old.length) shown.appendChild(child);
    else if (old[index].nodeName === child.nodeName) morph(old[index], child);
    else shown.replaceChild(child, old[index]);
  }
  for (const extra of old.slice(fresh.length)) extra.remove();
}
