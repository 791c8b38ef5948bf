// The list of suggestions, and the decisions on them.

import { showDetails } from "./details.js";
import { showWhy } from "./dialogs.js";
import { $, announce, fill, gauge, make } from "./dom.js";
import { inTurn, json } from "./http.js";
import { light, markSubjects, reveal } from "./reader.js";
import { documentPath, keyOf, nameOf, state, who } from "./state.js";
import { percent, say } from "./strings.js";

const AT_FIRST = 10;

let rows = [];
let currentKey = null;
let shown = AT_FIRST;

export const current = () => rows.find((row) => row.key === currentKey);

export function startSubjects() {
  [currentKey, shown] = [null, AT_FIRST];
  drawSubjects();
  select(rows[0]?.key);
}

export function drawSubjects() {
  const { suggestions, given, review } = state.document;
  const all = new Map();
  const note = (subject, facts) => {
    const key = keyOf(subject);
    all.set(key, { ...subject, ...all.get(key), key, ...facts });
  };
  suggestions.forEach((subject, rank) => note(subject, { rank }));
  given.forEach((subject) => note(subject, { given: true }));
  review.decisions.forEach((subject) => note(subject, { verdict: subject.verdict }));
  rows = [...all.values()].filter((row) => row.rank < shown || row.given || row.verdict);
  if (!current()) currentKey = rows[0]?.key;

  const focused = $("#subjects").contains(document.activeElement);
  fill($("#subjects"), rows.length ? rows.map(drawRow) : make("li.muted", {}, say("noSuggestions")));
  $("#more-subjects").hidden = rows.length === all.size;
  const accepted = rows.filter((row) => row.verdict === "accept");
  markSubjects(rows.map((row) => row.uri), accepted.map((row) => row.uri));
  $("#undo").disabled = !review.steps;
  fill($("#finish"), review.finished_at ? say("reopen") : say("finish", accepted.length));
  if (focused) current()?.node.focus({ preventScroll: true });
  point(current());
}

export function select(key, { scroll = true } = {}) {
  currentKey = key;
  for (const { node, key } of rows) {
    node.classList.toggle("current", key === currentKey);
    for (const stop of [node, ...node.querySelectorAll("button")]) stop.tabIndex = key === currentKey ? 0 : -1;
  }
  if (!current()) return;
  if (!current().node.contains(document.activeElement)) current().node.focus();
  point(current());
  if (scroll) reveal();
}

/** Select one of the concepts that a word mentions; another click gives the next. */
export function selectAmong(uris) {
  const keys = rows.map((row) => row.key).filter((key) => uris.includes(key));
  if (keys.length) select(keys[(keys.indexOf(currentKey) + 1) % keys.length], { scroll: false });
}

export function move(by) {
  const next = rows[rows.indexOf(current()) + by];
  if (next) select(next.key);
}

/** Decide on the selected subject, and go on to the next. */
export function judge(verdict) {
  const row = current();
  if (!row) return;
  if (verdict !== "clear") move(1);
  decide(row, verdict);
}

export async function add(subject) {
  await decide(subject, "accept");
  rows.find((row) => row.key === keyOf(subject))?.node.scrollIntoView({ block: "nearest" });
}

async function swap(old, subject) {
  // What a person added and then swapped was never the model's mistake.
  const verdict = old.rank === undefined && !old.given ? "clear" : "reject";
  const decisions = [choice(old, verdict), choice(subject, "accept")];
  await change("decisions", { decisions }, say("swapped", old.label, subject.label));
  select(keyOf(subject));
}

export async function undo() {
  await change("undo", {}, say("undone"));
}

/** The page shows only what the server has acknowledged. */
export function change(call, fields, message) {
  const [changed, path, body] = [state.document, documentPath(call), { ...who(), ...fields }];
  return inTurn(async () => {
    changed.review = await json(path, { body });
    if (changed === state.document) drawSubjects();
    if (message) announce(message);
  });
}

const choice = ({ uri, label }, verdict) => (uri ? { uri, verdict } : { keyword: label, verdict });

const decide = (subject, verdict) =>
  change("decisions", { decisions: [choice(subject, verdict)] }, say(`${verdict}Done`, subject.label));

function point(row) {
  light(row?.uri ?? null);
  showDetails(row, swap, () => select(currentKey));
}

function drawRow(row) {
  const suggested = row.rank !== undefined;
  const tabIndex = row.key === currentKey ? 0 : -1;
  const verdictButton = (verdict, sign) =>
    make(`button.verdict.${verdict}`, {
      tabIndex,
      title: say(verdict),
      ariaLabel: `${say(verdict)}: ${row.label}`,
      ariaPressed: row.verdict === verdict,
      onclick: () => decide(row, row.verdict === verdict ? "clear" : verdict),
    }, sign);
  const { limit, threshold } = state.project.cut;
  const unsure = row.rank >= limit || row.score < threshold;
  const classes = [row.verdict, unsure && "unsure", !tabIndex && "current"].filter(Boolean);
  const spoken = [row.verdict ? say(`${row.verdict}Done`, row.label) : row.label, suggested && percent(row.score)];
  row.node = make(["li", ...classes].join("."), {
      tabIndex,
      ariaLabel: spoken.filter(Boolean).join(", "),
      onmousemove: () => point(row), // not on entering: that also happens under a resting mouse
      onclick: () => $("dialog").open || select(row.key),
    },
    make("span.score", {}, suggested && [percent(row.score), gauge(row.score)]),
    make("span.name", {},
      make("span.label", { lang: state.labels }, nameOf(row)),
      row.mentions?.length && make("span.tag", {}, say("mentions", row.mentions.length)),
      row.given && make("span.tag.boxed", {}, say("given")),
      !row.uri && make("span.tag.boxed", {}, say("keyword")),
      row.uri && !suggested && !row.given && make("span.tag.boxed", {}, say("added"))),
    row.uri && make("button.quiet", { tabIndex, onclick: () => showWhy(row) }, say(suggested ? "why" : "whyNot")),
    verdictButton("accept", "✓"),
    verdictButton("reject", "✕"));
  return row.node;
}

$("#subjects").onmouseleave = () => state.document && point(current());
$("#more-subjects").onclick = () => {
  const before = new Set(rows.map((row) => row.key));
  shown += AT_FIRST;
  drawSubjects();
  select(rows.find((row) => !before.has(row.key))?.key ?? currentKey);
};
