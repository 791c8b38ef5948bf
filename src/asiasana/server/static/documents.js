// The open document: getting to it, finishing it and leaving it.

import { ask } from "./ask.js";
import { fetchDocument, reviewOf, sendFinished } from "./changes.js";
import { $, fill, make } from "./dom.js";
import { clearFinder } from "./finder.js";
import { alone, isFresh, stamp } from "./haste.js";
import { request } from "./http.js";
import { language, say } from "./language.js";
import { announce, causeOf, warn } from "./notices.js";
import { settled } from "./outbox.js";
import { drawQueue, findWork, loadQueue, neighbour, queued } from "./queue.js";
import { showText } from "./reader.js";
import { state } from "./state.js";
import { current, drawSubjects, mayChange, select, selectAmong, startSubjects, undoStep } from "./subjects.js";

let journey = 0; // counts the moves begun, so that a slow one does not overtake a later
let finishedLast = null; // {document, steps}: undoing past so many steps here reopens that one

/** Open a document, or with no number the form for a new one. */
export async function open(number, { replace = false, onward = false } = {}) {
  const own = ++journey;
  state.opening = true;
  const opened = await (number ? fetchDocument(number) : Promise.resolve(null))
    .catch((error) => (error.code === "no_document" ? undefined : Promise.reject(error)))
    .finally(() => own === journey && (state.opening = false));
  if (own !== journey) return;
  if (opened === undefined) {
    warn(make("p", {}, say("error_no_document")));
    return leave(Number(number), null, { replace });
  }
  state.document = opened;
  finishedLast = onward && finishedLast ? { ...finishedLast, steps: opened && reviewOf().history.length } : null;
  const parts = { project: state.project.project_id, ...(opened && { document: opened.id }) };
  const place = `#${new URLSearchParams(parts)}`;
  history[replace || place === location.hash ? "replaceState" : "pushState"]({ visited: true }, "", place);
  show();
  if (onward) stamp("document");
}

function show() {
  const { document: opened } = state;
  [$("#work").hidden, $("#intake").hidden] = [!opened, Boolean(opened)];
  $("#toggle-queue").ariaExpanded = false;
  $("#undo-finish").hidden = !finishedLast;
  drawQueue();
  // After finishing, the keys are still the reviewer's and not a new text's.
  if (!opened) return $(finishedLast ? "#intake h2" : "#pasted").focus();
  drawHeading();
  clearFinder();
  showText(opened.text, opened.suggestions, selectAmong);
  $("#text").lang = state.project.languages.length === 1 ? state.project.language : "";
  startSubjects();
}

export function drawHeading() {
  const { title, name, others } = state.document;
  const { finished } = reviewOf();
  const time = finished && new Date(finished).toLocaleString(language(), { dateStyle: "short", timeStyle: "short" });
  const facts = [time && say("finishedAt", time), name, others.length && say("alsoBy", others.join(", "))];
  fill($("#title"), title || name);
  fill($("#about"), facts.filter(Boolean).join(" · "));
}

function redraw() {
  drawHeading();
  drawSubjects();
}

export async function skip(by) {
  if (neighbour(by)) await open(neighbour(by));
}

/** Go on from one document to the next that awaits this person, unless they go elsewhere first. */
export async function leave(left = state.document.id, next = neighbour(1), how = {}) {
  const own = ++journey;
  await settled();
  await findWork();
  const rest = queued().filter((number) => number !== left);
  if (own === journey) await open(rest.includes(next) ? next : rest[0], { onward: true, ...how });
}

export async function finish() {
  const { document } = state;
  if (isFresh("reopened")) return;
  if (reviewOf().finished) return announce(say("alreadyFinished"));
  if (!mayChange()) return;
  if (!reviewOf().decisions.size) {
    const help = make("p", {}, say("finishEmptyHelp"));
    const meant = await ask(say("finishEmpty"), help, say("finishAnyway"), { harmless: true });
    if (!meant || document !== state.document) return;
  }
  sendFinished(document, true);
  finishedLast = { document, steps: Infinity };
  redraw();
  select(current(), { scroll: false }); // the button that had the focus is gone
  announce(say("finished", document.title));
  await leave();
}

export function reopen() {
  if (state.opening || !reviewOf().finished) return;
  [finishedLast, journey] = [null, journey + 1];
  sendFinished(state.document, false);
  stamp("reopened");
  redraw();
  select(current(), { scroll: false });
  announce(say("reopened", state.document.title));
}

/** Take back the latest thing done, which may be the finishing of the previous document. */
export async function undo() {
  const last = finishedLast;
  if (!last || (state.document && reviewOf().history.length > last.steps)) return state.document && undoStep();
  finishedLast = null;
  sendFinished(last.document, false);
  announce(say("reopened", last.document.title));
  if (last.document !== state.document) return open(last.document.id);
  [journey, state.opening] = [journey + 1, false];
  redraw();
}

export const remove = alone(async () => {
  const { title, path } = state.document;
  if (!(await ask(say("removeTitle"), make("p", {}, say("removeHelp", title)), say("remove")))) return;
  await settled();
  await request(path, { method: "DELETE" }).catch((error) => error.code === "no_document" || Promise.reject(error));
  announce(say("removed"));
  finishedLast = null;
  await leave(undefined, undefined, { replace: true });
});

/** A dialog, as a person who is typing on would otherwise decide on the next document. */
const tellGone = alone(async () => {
  await ask(say("removed"), make("p", {}, say("removedByOther")));
  finishedLast = null;
  await leave(undefined, undefined, { replace: true });
});

export const outcomes = {
  saved({ call }, isOpen) {
    if (isOpen) redraw();
    if (call === "finish" && state.project) loadQueue();
  },
  refused({ call, step, number }, error, isOpen) {
    if (isOpen) redraw();
    if (isOpen && error.code === "no_document") return tellGone();
    const what = step?.map(({ label }) => label).join(", ") ?? say(call === "undo" ? "undo" : "finishing");
    const earlier = $("#failure").hidden ? [] : [...$("#failure div").children];
    warn(earlier, make("p", {}, say("notStored", number, what, causeOf(error))));
    if (isOpen && error.code === "finished") open(number);
  },
};

addEventListener("unhandledrejection", ({ reason }) => reason.code === "no_document" && state.document && tellGone());
