// Everything that opens over the page.

import { $, announce, fill, gauge, make } from "./dom.js";
import { inTurn, json, request } from "./http.js";
import { documentPath, nameOf, remember, remembered, reviewPath, state, who } from "./state.js";
import { percent, say } from "./strings.js";

const FORMAT_NAMES = {
  ".xlsx": "Excel",
  ".csv": "CSV",
  ".tsv": "TSV",
  ".jsonl": "JSON Lines",
  ".mrc": "MARC 21",
  ".xml": "MARCXML",
  ".marcxml": "MARCXML",
  ".ttl": "RDF Turtle",
  ".nt": "RDF N-Triples",
  ".rdf": "RDF/XML",
  ".jsonld": "JSON-LD",
};

/** Resolves to the fields' values if the person chose the action, and else to null. */
export function ask(title, content, action = null) {
  const dialog = $("dialog");
  const heading = make("h2", { id: "dialog-title", tabIndex: -1 }, title);
  const form = make("form", { method: "dialog" }, heading, content,
    make("div.actions", {},
      make("button", { type: "button", onclick: () => dialog.close() }, say(action ? "cancel" : "close")),
      action && make("button.primary", {}, action)));
  fill(dialog, form).showModal();
  (form.querySelector("input:not([type=checkbox]), select, textarea") ?? heading).focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(Object.fromEntries(new FormData(form)));
      dialog.close();
    };
    dialog.onclose = () => dialog.open || resolve(null);
  });
}

const field = (label, control) => make("label.field", {}, say(label), control);
const options = (pairs) => pairs.map(([value, text]) => make("option", { value }, text));
const table = (name, pairs) => make(name, {}, pairs.map(([a, b]) => [make("dt", {}, a), make("dd", {}, b)]));

export function askIdentity({ token = false, wrong = false } = {}) {
  const name = { name: "reviewer", value: state.reviewer, required: true, maxLength: 100, pattern: ".*\\S.*" };
  return ask(say("whoAreYou"), [
    field("name", make("input", name)),
    token && field("token", make("input", { name: "token", type: "password", required: true })),
    wrong && make("p", { role: "alert" }, say("wrongToken")),
  ], say("proceed"));
}

export async function showWhy(subject) {
  const query = { uri: subject.uri, wording: document.documentElement.lang, language: state.labels };
  const why = await json(documentPath("explanation"), { query });
  const factors = why.factors.filter((factor) => Math.abs(factor.contribution) >= 0.005);
  const largest = Math.max(...factors.map((factor) => Math.abs(factor.contribution)));
  const bar = ({ contribution }) =>
    Object.assign(gauge(Math.abs(contribution) / largest / 2, contribution < 0 ? "span.against" : "span"), {
      role: "img",
      ariaLabel: say(contribution < 0 ? "speaksAgainst" : "speaksFor", Math.abs(contribution).toFixed(2)),
    });
  ask(`${say(why.status === "suggested" ? "why" : "whyNot")} ${nameOf(subject)}`, [
    why.summary.map((sentence) => make("p", {}, sentence)),
    factors.length && [
      make("h3", {}, say("factors")),
      table("dl.factors", factors.map((factor) => [factor.description, bar(factor)])),
    ],
    "learned_score" in why && make("p.muted", {}, say("learned", percent(why.learned_score))),
  ]);
}

export async function copyMarc() {
  const [path, query] = [documentPath("marc"), who()];
  const fields = await inTurn(() => json(path, { query }));
  if (!fields.length) return announce(say("nothingAccepted"));
  try {
    await navigator.clipboard.writeText(fields.join("\n"));
    announce(say("copied", fields.length));
  } catch {
    // Browsers offer no clipboard over plain HTTP, except on this machine.
    const box = make("textarea", { value: fields.join("\n"), readOnly: true, ariaLabel: "MARC" });
    ask(say("copyMarc"), box);
    box.select();
  }
}

export async function showExport() {
  const reviewers = Object.entries(await inTurn(() => json(reviewPath("reviewers"))));
  if (!reviewers.length) return ask(say("export"), make("p", {}, say("nothingFinished")));
  const format = make("select", { name: "ending" });
  const offer = (kind) => {
    const endings = Object.keys(FORMAT_NAMES).filter((ending) => state.formats[kind].includes(ending));
    const named = new Set([...endings, ...state.formats[kind]]);
    fill(format, options([...named].map((ending) => [ending, `${FORMAT_NAMES[ending] ?? ""} (${ending})`])));
  };
  const content = make("select", { name: "content", onchange: () => offer(content.value) },
    options(Object.keys(state.formats).map((kind) => [kind, say(`${kind}Content`)])));
  offer(content.value);
  const people = [["", say("everyone")], ...reviewers.map(([name, count]) => [name, `${name} (${count})`])];
  const agreement = make("div.field");
  if (reviewers.length > 1) showConsistency(agreement);
  const chosen = await ask(say("export"), [
    make("p.muted", {}, say("exportHelp")),
    field("content", content),
    field("format", format),
    field("reviewer", make("select", { name: "reviewer" }, options(people))),
    agreement,
  ], say("download"));
  if (chosen) await download(chosen.content + chosen.ending, chosen.reviewer);
}

async function download(name, reviewer) {
  const query = { language: state.labels, ...(reviewer && { reviewer }) };
  const href = URL.createObjectURL(await (await request(reviewPath(`export/${name}`), { query })).blob());
  make("a", { href, download: [state.project.project_id, reviewer, name].filter(Boolean).join("-") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

async function showConsistency(place) {
  const pairs = await json(reviewPath("consistency"));
  const rows = pairs.map((pair) => [pair.reviewers.join(" – "), say("shared", percent(pair.rolling), pair.documents)]);
  fill(place, rows.length && [make("h3", {}, say("consistency")), table("dl", rows)]);
}

export function showKeys(shortcuts) {
  const keys = (names) => names.flatMap((name) => [make("kbd", {}, name), " "]);
  const onchange = ({ target }) => remember("letters", target.checked);
  ask(say("keys"), [
    table("dl", shortcuts.map(({ shown, phrase }) => [keys(shown), say(phrase)])),
    make("label.check", {},
      make("input", { type: "checkbox", checked: remembered("letters") !== "false", onchange }), say("useKeys")),
  ]);
}
