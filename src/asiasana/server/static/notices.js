// What the page tells of its own doings, and of the server's.

import { $, fill, make } from "./dom.js";
import { language, say, whenSpoken } from "./language.js";
import { PHRASES } from "./strings.js";

const troubles = { offline: false, slow: 0, refusal: null, unsaved: 0 };
let fading;

/** Tell the eye and the screen reader what just happened. */
export function announce(message) {
  fill($("#status"), message);
  clearTimeout(fading);
  fading = setTimeout(() => fill($("#status")), 8000);
}

/** A message that stays until it is closed. */
export function warn(...content) {
  fill($("#failure div"), content);
  $("#failure").hidden = false;
}

/** The cause of a failed request, in the page's language. */
export function causeOf({ offline, code, status }) {
  const phrases = [offline && "offline", `error_${code}`, `error_${status}`, status < 500 ? "error_400" : "error_500"];
  return say(phrases.find((key) => key in PHRASES));
}

/** The server speaks English, so in other languages its own words are there only for the asking. */
export function serverWords(text) {
  const words = make("p", { lang: "en" }, text);
  return text && (language() === "en" ? words : make("details", {}, make("summary", {}, say("details")), words));
}

/** Keep a line in view for as long as the server does not answer, or does not save. */
export function noteTrouble(news = {}) {
  const { offline, slow, refusal, unsaved } = Object.assign(troubles, news);
  const cause = offline ? say("offline") : refusal ? causeOf(refusal) : slow ? say("slow") : "";
  const line = [cause, cause && unsaved && say("unsaved", unsaved)].filter(Boolean).join(" ");
  if (line !== $("#trouble").textContent) fill($("#trouble"), line);
  document.body.classList.toggle("troubled", Boolean(cause));
  document.body.dataset.unsaved = unsaved;
}

$("#failure button").onclick = () => ($("#failure").hidden = true);
addEventListener("unhandledrejection", (event) => {
  const { offline, status, message, code } = event.reason;
  if (offline || status) event.preventDefault(); // anything else is a fault for the console too
  if (offline) announce(say("failed", say("offline")));
  else if (code !== "no_document") warn(make("p", {}, say("failed", causeOf(event.reason))), serverWords(message));
});
whenSpoken(() => {
  $("#failure").hidden = true;
  fill($("#status"));
  noteTrouble();
});
