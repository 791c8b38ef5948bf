// Elements are made here alone, and strings only ever become text nodes.

export const $ = (selector) => document.querySelector(selector);

/** `make("button.quiet", {onclick}, "text", child)`. Empty children are left out. */
export function make(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".").filter(Boolean);
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export function gauge(share, name = "span.gauge") {
  const node = make(name);
  node.style.setProperty("--part", `${100 * share}%`);
  return node;
}

export const options = (pairs) => pairs.map(([value, text]) => make("option", { value }, text));
