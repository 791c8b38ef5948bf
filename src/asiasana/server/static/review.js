// The review page: starting up, the bar, and the keys.

import { isAsking } from "./ask.js";
import { startChanges } from "./changes.js";
import { chooseNeighbour } from "./details.js";
import { copyMarc, showExport, showKeys, showWhy } from "./dialogs.js";
import { drawHeading, finish, leave, open, outcomes, remove, reopen, skip, undo } from "./documents.js";
import { $, fill, options } from "./dom.js";
import { prepareFinder } from "./finder.js";
import { json, patiently } from "./http.js";
import { changeName, signIn } from "./identity.js";
import "./intake.js";
import { say, speak, whenSpoken } from "./language.js";
import { inBrowser } from "./memory.js";
import { settled } from "./outbox.js";
import { drawQueue, findWork, firstToDo, loadQueue, startQueue } from "./queue.js";
import { state } from "./state.js";
import { current, judge, move, nextMention, rewordSubjects } from "./subjects.js";

const SHORTCUTS = [
  { shown: ["↑", "↓"], phrase: "keyMove", keys: { ArrowUp: () => move(-1), ArrowDown: () => move(1) } },
  { shown: ["A", "→"], phrase: "accept", keys: both("a", "ArrowRight", () => judge("accept")) },
  { shown: ["R", "←"], phrase: "reject", keys: both("r", "ArrowLeft", () => judge("reject")) },
  { shown: ["Delete"], phrase: "keyClear", keys: both("Delete", "Backspace", () => judge("clear")) },
  { shown: ["B"], phrase: "keyBroader", keys: { b: () => chooseNeighbour("broader") } },
  { shown: ["N"], phrase: "keyNarrower", keys: { n: () => chooseNeighbour("narrower") } },
  { shown: ["/", "+"], phrase: "addSubject", keys: both("/", "+", () => $("#finder").focus()) },
  { shown: ["M"], phrase: "keyMention", keys: { m: nextMention } },
  { shown: ["W"], phrase: "why", keys: { w: () => current() && showWhy(current()) } },
  { shown: ["Shift", "Enter"], phrase: "keyWhyNot", keys: {} },
  { shown: ["Z"], phrase: "undo", keys: { z: undo } },
  { shown: ["C"], phrase: "copyMarc", keys: { c: copyMarc } },
  { shown: ["F"], phrase: "keyFinish", keys: { f: finish } },
  { shown: ["O"], phrase: "reopen", keys: { o: reopen } },
  { shown: ["K", "J"], phrase: "keySkip", keys: { k: () => skip(-1), j: () => skip(1) } },
  { shown: ["?"], phrase: "keys", keys: { "?": () => showKeys(SHORTCUTS) } },
];
const ACTIONS = new Map(SHORTCUTS.flatMap(({ keys }) => Object.entries(keys)));

let projects = [];

function both(one, other, action) {
  return { [one]: action, [other]: action };
}

const link = () => new URLSearchParams(location.hash.slice(1));
const labelsKey = () => `labels/${state.project.project_id}`;
const labelLanguages = () => [...new Set([state.project.language, ...state.project.vocab.languages])];

async function start() {
  speak();
  const place = link();
  const token = place.get("token");
  place.delete("token");
  history.replaceState(null, "", `#${place}`);
  const session = await signIn(token);
  state.formats = session.formats;
  ({ projects } = await patiently(() => json("v1/projects")));
  fill($("#project"), options(projects.map(({ project_id }) => [project_id, project_id])));
  startQueue(open);
  startChanges(session.store, outcomes);
  const project = place.get("project") ?? inBrowser.get("project");
  await patiently(() => land(project, place.get("document"), { replace: true }));
}

/** Go to a project: to the given document, or else to the work that awaits this person. */
async function land(name, number, how) {
  state.project = projects.find((each) => each.project_id === name) ?? projects[0];
  const kept = inBrowser.get(labelsKey());
  [state.labels, state.document] = [labelLanguages().includes(kept) ? kept : state.project.language, null];
  inBrowser.set("project", ($("#project").value = state.project.project_id));
  $("#work").hidden = true;
  drawBar();
  await settled();
  await findWork({ anew: true });
  await open(number ?? firstToDo(), how);
  prepareFinder();
}

function drawBar() {
  fill($("#labels"), options(labelLanguages().map((code) => [code, say("labelsIn", code)]))).value = state.labels;
  fill($("#open-identity"), state.reviewer).hidden = false;
}

addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (event.defaultPrevented || isAsking()) return;
  if (altKey || target.matches("textarea, select, input:not([type=checkbox])")) return;
  const letter = key.length === 1;
  const action = ctrlKey || metaKey ? key === "z" && undo : ACTIONS.get(letter ? key.toLowerCase() : key);
  // Arrows keep their usual meaning outside the list.
  const meant = letter ? inBrowser.get("letters") !== "false" : target.closest("#subjects") || target === document.body;
  if (!action || !meant || !(state.document || action === undo)) return;
  event.preventDefault();
  if ((!state.opening || action === undo) && (!event.repeat || /Up|Down|^m$/.test(key))) action();
});

// The Back button, or a link that was pasted.
addEventListener("popstate", (event) => {
  const place = link();
  if (place.has("token") || !state.project) return location.reload();
  const [name, number] = [place.get("project"), place.get("document")];
  if (event.state && name === state.project.project_id) open(number, { replace: true });
  else land(name ?? state.project.project_id, number ?? (event.state && ""), { replace: true });
});

whenSpoken(() => {
  if (state.project) for (const draw of [drawBar, drawQueue]) draw();
  if (state.document) for (const draw of [drawHeading, rewordSubjects]) draw();
});

$("#new").onclick = () => open(null);
$("#remove").onclick = remove;
$("#undo").onclick = $("#undo-finish").onclick = undo;
$("#copy").onclick = copyMarc;
$("#finish").onclick = finish;
$("#reopen").onclick = reopen;
$("#onward").onclick = () => leave();
$("#open-export").onclick = showExport;
$("#open-help").onclick = () => showKeys(SHORTCUTS);
for (const toggle of document.querySelectorAll("button[aria-expanded]")) {
  toggle.onclick = () => (toggle.ariaExpanded = toggle.ariaExpanded !== "true");
}
$("#project").onchange = ({ target }) => land(target.value);
$("#labels").onchange = async ({ target }) => {
  inBrowser.set(labelsKey(), (state.labels = target.value));
  prepareFinder();
  if (state.document) await open(state.document.id);
};
$("#open-identity").onclick = async () => {
  const { project, document } = state;
  const change = await changeName();
  if (change) await land(project.project_id, change === "same" ? (document?.id ?? "") : null);
};
addEventListener("reconnected", () => state.project && loadQueue());

start();
