// The language of the page.

import { $, fill, make } from "./dom.js";
import { inBrowser } from "./memory.js";
import { LANGUAGES, PHRASES } from "./strings.js";

const CODES = Object.keys(LANGUAGES);

export const language = () => document.documentElement.lang;

export const say = (key, ...values) =>
  PHRASES[key][CODES.indexOf(language())].replace(/\{(\d)\}/g, (_, place) => values[place]);

export const percent = (share) => say("percent", Math.round(100 * share));
export const whenSpoken = (redraw) => addEventListener("spoken", redraw);

/** Word the page in the language that was chosen, or else in the first that it has of these. */
export function speak(...wanted) {
  const own = navigator.languages.map((tag) => tag.split("-")[0]);
  const code = [inBrowser.get("language"), ...wanted, ...own, "en"].find((each) => CODES.includes(each));
  document.documentElement.lang = $("#language").value = code;
  const targets = { say: "textContent", name: "ariaLabel", hint: "title", placeholder: "placeholder" };
  for (const [kind, property] of Object.entries(targets)) {
    for (const node of document.querySelectorAll(`[data-${kind}]`)) node[property] = say(node.dataset[kind]);
  }
  dispatchEvent(new Event("spoken"));
}

fill($("#language"), CODES.map((value) => make("option", { value, lang: value }, LANGUAGES[value])));
$("#language").onchange = ({ target }) => {
  inBrowser.set("language", target.value);
  speak();
};
