// The list of subjects, and the decisions on them. Every key acts on the selected row.

import { reviewOf, sendStep, sendUndo } from "./changes.js";
import { showDetails } from "./details.js";
import { showWhy } from "./dialogs.js";
import { $, fill, gauge, make } from "./dom.js";
import { isFresh, stamp } from "./haste.js";
import { percent, say } from "./language.js";
import { announce } from "./notices.js";
import { light, markSubjects, reveal, visitNextMention } from "./reader.js";
import { keyOf, nameOf, state } from "./state.js";

const AT_FIRST = 10;

// Rows are made once and never leave, so that nothing moves or is replaced under a pointer.
let all = new Map();
let rows = [];
let selected = null;
let shown = AT_FIRST;

export const current = () => selected;

export function startSubjects() {
  [all, rows, selected, shown] = [new Map(), [], null, AT_FIRST];
  const note = (subject, facts) => all.set(keyOf(subject), { ...all.get(keyOf(subject)), ...subject, ...facts });
  state.document.given.forEach((subject) => note(subject, { given: true }));
  state.document.suggestions.forEach((subject, rank) => note(subject, { rank }));
  fill($("#subjects"), make("li.muted", {}, say("noSuggestions")));
  drawSubjects();
  $(".listing").scrollTop = 0;
  select(rows[0], { scroll: false });
}

/** Word the rows again, in another language. */
export function rewordSubjects() {
  for (const row of rows) row.node.replaceWith(makeRow(row));
  if (!rows.length) fill($("#subjects li"), say("noSuggestions"));
  showDetails(null);
  drawSubjects();
  mark(selected);
}

export function drawSubjects() {
  const { decisions, finished, unsaved } = reviewOf();
  for (const [key, { uri, label, notation }] of decisions) if (!all.has(key)) all.set(key, { uri, label, notation });
  const isListed = (row) => row.node || row.given || row.rank < shown || decisions.has(keyOf(row));
  const listed = [...all.values()].filter(isListed);
  if (listed.length !== rows.length) {
    const focused = document.activeElement;
    fill($("#subjects"), listed.map((row) => row.node ?? makeRow(row)));
    if ($("#subjects").contains(focused)) focused.focus({ preventScroll: true });
  }
  rows = listed;
  for (const row of rows) {
    row.verdict = decisions.get(keyOf(row))?.verdict;
    row.node.classList.toggle("unsaved", unsaved.has(keyOf(row)));
    for (const verdict of ["accept", "reject"]) {
      row.node.classList.toggle(verdict, row.verdict === verdict);
      Object.assign(row[verdict], { ariaPressed: row.verdict === verdict, ariaDisabled: Boolean(finished) });
    }
    const name = row.verdict ? say(`${row.verdict}Done`, row.label) : row.label;
    row.node.ariaLabel = [name, "score" in row && percent(row.score), originOf(row)].filter(Boolean).join(", ");
  }
  const accepted = rows.filter((row) => row.verdict === "accept");
  markSubjects(rows.map((row) => row.uri), accepted.map((row) => row.uri));
  $("#more-subjects").hidden = rows.length === all.size;
  $("#work").classList.toggle("finished", Boolean(finished));
  fill($("#finish"), say("finish", accepted.length));
}

/** With no row, the selection is past the end of the list. */
export function select(row, { scroll = true } = {}) {
  mark(row);
  const target = row?.node ?? $("#subjects");
  if (!row?.node.contains(document.activeElement)) target.focus({ preventScroll: true });
  row?.node.scrollIntoView({ block: "nearest" });
  if (scroll) reveal();
}

/** Select one of the concepts that a word mentions; another click gives the next. */
export function selectAmong(uris) {
  const among = rows.filter((row) => uris.includes(row.uri));
  if (among.length) select(among[(among.indexOf(selected) + 1) % among.length], { scroll: false });
}

export function move(by) {
  const next = rows[(selected ? rows.indexOf(selected) : rows.length) + by];
  if (next) select(next);
}

export function nextMention() {
  light(selected?.uri ?? null); // the pointer may have lit another
  visitNextMention();
}

/** Decide on the selected subject, and go on. A key too many must not overwrite the last verdict. */
export function judge(verdict) {
  if (!selected) return announce(say("endOfList"));
  if (decide(selected, verdict) && verdict !== "clear") select(rows[rows.indexOf(selected) + 1]);
}

export function add(subject) {
  if (!decide(subject, "accept")) return;
  mark(all.get(keyOf(subject)));
  selected.node.scrollIntoView({ block: "nearest" });
}

/** Take back the latest step, and select what it was about. */
export function undoStep() {
  if (!mayChange()) return;
  const [subject] = reviewOf().history.at(-1) ?? [];
  if (!subject) return announce(say("nothingToUndo"));
  sendUndo();
  drawSubjects();
  select(all.get(keyOf(subject)));
  announce(say("undone", say(`${subject.verdict}Done`, subject.label)));
}

export function mayChange() {
  if (state.opening || isFresh("document")) return false;
  const { finished } = reviewOf();
  if (finished) announce(say("reopenFirst"));
  return !finished;
}

function decide(subject, verdict) {
  return take([{ ...subject, verdict }], say(`${verdict}Done`, subject.label));
}

function swap(old, subject) {
  // What a person added and then swapped was never the model's mistake.
  const verdict = "rank" in old || old.given ? "reject" : "clear";
  if (!take([{ ...old, verdict }, { ...subject, verdict: "accept" }], say("swapped", old.label, subject.label))) return;
  select(all.get(keyOf(subject)));
}

function take(step, message) {
  if (!mayChange()) return false;
  sendStep(step);
  drawSubjects();
  announce(message);
  return true;
}

function mark(row = null) {
  selected = row;
  for (const each of rows) {
    each.node.classList.toggle("current", each === row);
    const reachable = each === (row ?? rows.at(-1));
    for (const stop of [each.node, ...each.node.querySelectorAll("button")]) stop.tabIndex = reachable ? 0 : -1;
  }
  light(row?.uri ?? null);
  showDetails(row, swap, () => select(selected));
}

function originOf(row) {
  if (row.given) return say(row.by_machine ? "givenByMachine" : "given");
  return row.uri && !("rank" in row) && say("added");
}

function makeRow(row) {
  const suggested = "rank" in row;
  const press = (verdict) => {
    // A second press takes the verdict back, unless it is a bounce of the first.
    if (row.verdict === verdict && isFresh(row[verdict])) return;
    stamp(row[verdict]);
    decide(row, row.verdict === verdict ? "clear" : verdict);
  };
  const verdictButton = (verdict, sign) =>
    (row[verdict] = make(`button.verdict.${verdict}`, {
      tabIndex: -1,
      title: say(verdict),
      ariaLabel: `${say(verdict)}: ${row.label}`,
      onclick: () => press(verdict),
    }, sign));
  const { limit, threshold } = state.project.cut;
  const unsure = row.rank >= limit || row.score < threshold;
  row.node = make(unsure ? "li.unsure" : "li", {
      tabIndex: -1,
      onmousemove: () => light(row.uri), // not on entering: that also happens under a resting mouse
      onclick: () => select(row),
    },
    make("span.score", {}, suggested && [percent(row.score), gauge(row.score)]),
    make("span.name", {},
      make("span.label", { lang: state.labels }, nameOf(row)),
      row.mentions?.length && make("span.tag", {}, say("mentions", row.mentions.length)),
      originOf(row) && make("span.tag.boxed", {}, originOf(row)),
      !row.uri && make("span.tag.boxed", {}, say("keyword")),
      make("span.pending", {}, say("notSaved"))),
    row.uri && make("button.quiet", { tabIndex: -1, onclick: () => showWhy(row) }, say(suggested ? "why" : "whyNot")),
    verdictButton("accept", "✓"),
    verdictButton("reject", "✕"));
  return row.node;
}

$("#subjects").onmouseleave = () => light(selected?.uri ?? null);
$("#more-subjects").onclick = () => {
  const before = new Set(rows);
  shown += AT_FIRST;
  drawSubjects();
  select(rows.find((row) => !before.has(row)) ?? selected);
};
addEventListener("reconnected", () => state.document && mark(selected));
