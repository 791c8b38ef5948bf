// The review page: starting up, opening and adding documents, and the keys.

import { chooseNeighbour } from "./details.js";
import { ask, askIdentity, copyMarc, showExport, showKeys, showWhy } from "./dialogs.js";
import { $, announce, fill, make, warn } from "./dom.js";
import { clearFinder, prepareFinder } from "./finder.js";
import { credentials, inTurn, json, request } from "./http.js";
import { drawQueue, isQueued, loadQueue, neighbour, startQueue } from "./queue.js";
import { showText, visitNextMention } from "./reader.js";
import { remember, remembered, reviewPath, state, who } from "./state.js";
import { say, speak } from "./strings.js";
import { change, current, drawSubjects, judge, move, selectAmong, startSubjects, undo } from "./subjects.js";

const SHORTCUTS = [
  { shown: ["↑", "↓"], phrase: "keyMove", keys: { ArrowUp: () => move(-1), ArrowDown: () => move(1) } },
  { shown: ["A", "→"], phrase: "accept", keys: both("a", "ArrowRight", () => judge("accept")) },
  { shown: ["R", "←"], phrase: "reject", keys: both("r", "ArrowLeft", () => judge("reject")) },
  { shown: ["Delete"], phrase: "keyClear", keys: both("Delete", "Backspace", () => judge("clear")) },
  { shown: ["B"], phrase: "keyBroader", keys: { b: () => chooseNeighbour("broader") } },
  { shown: ["N"], phrase: "keyNarrower", keys: { n: () => chooseNeighbour("narrower") } },
  { shown: ["/", "+"], phrase: "addSubject", keys: both("/", "+", () => $("#finder").focus()) },
  { shown: ["M"], phrase: "keyMention", keys: { m: visitNextMention } },
  { shown: ["W"], phrase: "why", keys: { w: () => current()?.uri && showWhy(current()) } },
  { shown: ["Shift", "Enter"], phrase: "keyWhyNot", keys: {} },
  { shown: ["Z"], phrase: "undo", keys: { z: undo } },
  { shown: ["C"], phrase: "copyMarc", keys: { c: copyMarc } },
  { shown: ["F"], phrase: "keyFinish", keys: { f: finish } },
  { shown: ["K", "J"], phrase: "keySkip", keys: { k: () => skip(-1), j: () => skip(1) } },
  { shown: ["?"], phrase: "keys", keys: { "?": () => showKeys(SHORTCUTS) } },
];
const ACTIONS = new Map(SHORTCUTS.flatMap(({ keys }) => Object.entries(keys)));

let projects = [];
let leaving = 0; // while a document is being left, keys would fall on the wrong one

function both(one, other, action) {
  return { [one]: action, [other]: action };
}

async function start() {
  speak(remembered("language") ?? (navigator.language.startsWith("fi") ? "fi" : "en"));
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("token")) sessionStorage.setItem("asiasana.token", link.get("token"));
  history.replaceState(null, "", location.pathname);
  await signIn();
  ({ projects } = await json("v1/projects"));
  fill($("#project"), projects.map(({ project_id }) => make("option", { value: project_id }, project_id)));
  startQueue(open);
  const wanted = link.get("project") ?? remembered("project");
  await chooseProject(wanted, link.get("document")).catch((error) => {
    if (error.status !== 404) throw error;
    return open(neighbour(0));
  });
}

async function signIn() {
  state.reviewer = remembered("reviewer") ?? "";
  for (;;) {
    credentials.token = sessionStorage.getItem("asiasana.token") ?? "";
    const session = await json("review/session").catch((error) => {
      if (error.status !== 401) throw error;
    });
    state.reviewer ||= session?.reviewer ?? "";
    state.formats = session?.formats;
    if (session && state.reviewer) return;
    const given = await askIdentity({ token: !session, wrong: !session && credentials.token });
    if (given?.token) sessionStorage.setItem("asiasana.token", given.token);
    if (given) remember("reviewer", (state.reviewer = given.reviewer.trim()));
  }
}

async function chooseProject(name, number = null) {
  state.project = projects.find((each) => each.project_id === name) ?? projects[0];
  [state.labels, state.document] = [state.project.language, null];
  remember("project", ($("#project").value = state.project.project_id));
  drawBar();
  await loadQueue();
  await open(number ?? neighbour(0));
  prepareFinder();
}

function drawBar() {
  const languages = new Set([state.project.language, ...state.project.vocab.languages]);
  fill($("#labels"), [...languages].map((value) => make("option", { value }, say("labelsIn", value))));
  $("#labels").value = state.labels;
  fill($("#open-identity"), state.reviewer);
}

/** Open a document, or with no number the form for a new one. */
async function open(number) {
  const [path, query] = [reviewPath(`documents/${Number(number)}`), who()];
  const opened = await blocking(() => inTurn(() => (number ? json(path, { query }) : null)));
  state.document = opened;
  const place = { project: state.project.project_id, ...(opened && { document: opened.id }) };
  history.replaceState(null, "", `#${new URLSearchParams(place)}`);
  [$("#work").hidden, $("#intake").hidden] = [!opened, Boolean(opened)];
  $("#toggle-queue").ariaExpanded = false;
  drawQueue();
  if (!opened) return $("#pasted").focus();
  drawHeading();
  clearFinder();
  showText(opened.text, opened.suggestions, selectAmong);
  $("#text").lang = state.project.languages.length === 1 ? state.project.language : "";
  startSubjects();
}

async function blocking(work) {
  leaving += 1;
  try {
    return await work();
  } finally {
    leaving -= 1;
  }
}

function drawHeading() {
  const { title, name, others, review } = state.document;
  const finished = review.finished_at && new Date(review.finished_at).toLocaleString(document.documentElement.lang);
  const facts = [name, others.length && say("alsoBy", others.join(", ")), finished && say("finishedAt", finished)];
  fill($("#title"), title || name);
  fill($("#about"), facts.filter(Boolean).join(" · "));
}

async function skip(by) {
  if (neighbour(by)) await open(neighbour(by));
}

async function leave(next) {
  await loadQueue();
  await open(isQueued(next) ? next : neighbour(0));
}

async function finish() {
  if (leaving) return;
  const { title, review } = state.document;
  await blocking(async () => {
    const [next, finished] = [neighbour(1), !review.finished_at];
    await change("finish", { finished }, finished && say("finished", title));
    await (finished ? leave(next) : loadQueue().then(drawHeading));
  });
}

async function remove() {
  const { id, title } = state.document;
  if (!(await ask(say("removeTitle"), make("p", {}, say("removeHelp", title)), say("remove")))) return;
  await inTurn(() => request(reviewPath(`documents/${id}`), { method: "DELETE" }));
  announce(say("removed"));
  await leave(neighbour(1));
}

async function addDocuments(call, body) {
  fill($("#working"), say("reading"));
  announce(say("reading"));
  const added = await json(reviewPath(call), { body }).finally(() => fill($("#working")));
  announce(say("queued", added.new, added.documents - added.new));
  if (added.failures) warn([say("unreadable", added.failures), ...added.problems].join("\n"));
  await loadQueue();
  await open(added.first);
}

async function addFiles(files) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  $("#files").value = "";
  if (body.has("file")) await addDocuments("files", body);
}

addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (event.defaultPrevented || $("dialog").open) return;
  if (target === $("#pasted") && key === "Enter" && (ctrlKey || metaKey)) return $("#intake").requestSubmit();
  if (!state.document || altKey || target.matches("textarea, select, input:not([type=checkbox])")) return;
  const letter = key.length === 1;
  const action = ctrlKey || metaKey ? key === "z" && undo : ACTIONS.get(letter ? key.toLowerCase() : key);
  // Arrows keep their usual meaning outside the list.
  const meant = letter ? remembered("letters") !== "false" : target.closest("#subjects") || target === document.body;
  if (!action || !meant) return;
  event.preventDefault();
  if (!leaving && (!event.repeat || /Up|Down|m/.test(key))) action();
});

addEventListener("hashchange", () => location.reload()); // a link was pasted
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  addFiles(event.dataTransfer.files);
});

$("#intake").onsubmit = async (event) => {
  event.preventDefault();
  await addDocuments("documents", { text: $("#pasted").value });
  $("#pasted").value = "";
};
$("#choose").onclick = () => $("#files").click();
$("#files").onchange = ({ target }) => addFiles(target.files);
$("#new").onclick = () => open(null);
$("#remove").onclick = remove;
$("#undo").onclick = undo;
$("#copy").onclick = copyMarc;
$("#finish").onclick = finish;
$("#open-export").onclick = showExport;
$("#open-help").onclick = () => showKeys(SHORTCUTS);
$("#toggle-queue").onclick = ({ target }) => (target.ariaExpanded = target.ariaExpanded !== "true");
$("#project").onchange = ({ target }) => chooseProject(target.value);
$("#labels").onchange = async ({ target }) => {
  state.labels = target.value;
  if (state.document) await open(state.document.id);
};
$("#switch-language").onclick = () => {
  const language = document.documentElement.lang === "fi" ? "en" : "fi";
  remember("language", language);
  speak(language);
  for (const draw of [drawBar, drawQueue, ...(state.document ? [drawHeading, drawSubjects] : [])]) draw();
};
$("#open-identity").onclick = async () => {
  const given = await askIdentity();
  if (!given) return;
  remember("reviewer", (state.reviewer = given.reviewer.trim()));
  drawBar();
  await loadQueue();
  await open(state.document?.id);
};

start();
