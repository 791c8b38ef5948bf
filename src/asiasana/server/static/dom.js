// Elements are made here alone, and strings only ever become text nodes.

import { say } from "./strings.js";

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

let fading;

/** Tell the eye and the screen reader what just happened. */
export function announce(message) {
  const status = fill($("#status"), message);
  status.classList.add("fresh");
  clearTimeout(fading);
  fading = setTimeout(() => status.classList.remove("fresh"), 2500);
}

/** A message that stays until it is closed. */
export function warn(message) {
  fill($("#failure p"), message);
  $("#failure").hidden = false;
}

$("#failure button").onclick = () => ($("#failure").hidden = true);
addEventListener("unhandledrejection", (event) => {
  const { offline, status, message } = event.reason;
  if (offline || status) event.preventDefault(); // anything else is a fault for the console too
  $("dialog")?.close();
  warn(offline ? say("offline") : say("failed", message));
});
