// A question over the page.

import { fill, make } from "./dom.js";
import { alone } from "./haste.js";
import { say } from "./language.js";
import { causeOf } from "./notices.js";

let count = 0;

/**
 * Resolves to the fields' values if the person chose the action, and else to null.
 * `check` gets the values, and keeps the dialog open by returning a complaint or by failing.
 * An `insistent` question has no way out, and a `harmless` one is answered by Enter alone.
 */
export function ask(title, content, action = null, { check, insistent, harmless } = {}) {
  const heading = make("h2", { id: `dialog-${++count}`, tabIndex: -1 }, title);
  const complaint = make("p.complaint", { role: "alert" });
  const button = action && make("button.primary", {}, action);
  // The browser's own complaints would be in the browser's language.
  const form = make("form", { noValidate: true }, heading, content, complaint,
    make("div.actions", {},
      !insistent && make("button", { type: "button", onclick: () => dialog.close() }, say(action ? "cancel" : "close")),
      button));
  const dialog = make("dialog", {}, form);
  dialog.setAttribute("aria-labelledby", heading.id);
  document.body.appendChild(dialog).showModal();
  const first = form.querySelector("input:not([type=checkbox]), select, textarea");
  (first ?? (harmless ? button : heading)).focus();
  first?.select?.();
  return new Promise((resolve) => {
    const end = (answer) => {
      dialog.onclose = null;
      dialog.close();
      dialog.remove();
      resolve(answer);
    };
    const submit = alone(async () => {
      const values = Object.fromEntries(new FormData(form));
      const fault = check && (await check(values).catch(causeOf));
      if (fault) fill(complaint, fault);
      else end(values);
    });
    form.onsubmit = (event) => {
      event.preventDefault();
      submit();
    };
    dialog.onclose = () => (insistent ? dialog.showModal() : end(null));
  });
}

export const isAsking = () => Boolean(document.querySelector("dialog[open]"));
export const field = (label, control) => make("label.field", {}, say(label), control);
export const choice = (label, properties) => make("label.check", {}, make("input", properties), say(label));
