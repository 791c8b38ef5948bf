// The reasons, the exports and the keys.

import { ask, choice, field } from "./ask.js";
import { fill, gauge, make, options } from "./dom.js";
import { alone } from "./haste.js";
import { json, request } from "./http.js";
import { language, percent, say } from "./language.js";
import { inBrowser } from "./memory.js";
import { announce } from "./notices.js";
import { settled } from "./outbox.js";
import { documentPath, nameOf, reviewPath, state, who } from "./state.js";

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

const table = (name, pairs) => make(name, {}, pairs.map(([a, b]) => [make("dt", {}, a), make("dd", {}, b)]));

export const showWhy = alone(async (subject) => {
  if (!subject.uri) return announce(say("noReasons", subject.label));
  const { document } = state;
  const listed = document.suggestions.find(({ uri }) => uri === subject.uri);
  const title = `${say(listed ? "why" : "whyNot")} ${nameOf(subject)}`;
  const [path, query] = [documentPath("explanation"), { ...who(), uri: subject.uri, wording: language() }];
  const why = await json(path, { query }).catch((error) => {
    if (error.code !== "withheld") throw error;
  });
  if (document !== state.document) return;
  if (!why) return ask(title, make("p", {}, say("withheld")));
  const factors = why.factors.filter((factor) => Math.abs(factor.contribution) >= 0.005);
  const largest = Math.max(...factors.map((factor) => Math.abs(factor.contribution)));
  const bar = ({ contribution }) =>
    Object.assign(gauge(Math.abs(contribution) / largest / 2, contribution < 0 ? "span.against" : "span"), {
      role: "img",
      ariaLabel: say(contribution < 0 ? "speaksAgainst" : "speaksFor", Math.abs(contribution).toFixed(2)),
    });
  await ask(title, [
    why.outdated && make("p.note", {}, listed ? say("outdatedScore", percent(listed.score)) : say("outdated")),
    why.summary.map((sentence) => make("p", {}, sentence)),
    factors.length && [
      make("h3", {}, say("factors")),
      table("dl.factors", factors.map((factor) => [factor.description, bar(factor)])),
    ],
  ]);
});

export const copyMarc = alone(async () => {
  const [path, query] = [documentPath("marc"), who()];
  if (!(await settled())) return announce(say("saveFirst"));
  const fields = await json(path, { query });
  if (!fields.length) return announce(say("nothingAccepted"));
  try {
    await navigator.clipboard.writeText(fields.join("\n"));
    announce(say("copied", fields.length));
  } catch {
    // Browsers offer no clipboard over plain HTTP, except on this machine.
    await ask(say("copyMarc"), make("textarea", { value: fields.join("\n"), readOnly: true, ariaLabel: "MARC" }));
  }
});

export const showExport = alone(async () => {
  const lacking = !(await settled()) && make("p.note", {}, say("exportLacksUnsaved"));
  const reviewers = Object.entries(await json(reviewPath("reviewers")));
  if (!reviewers.length) return ask(say("export"), [make("p", {}, say("nothingFinished")), lacking]);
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
    lacking,
    field("content", content),
    field("format", format),
    field("reviewer", make("select", { name: "reviewer" }, options(people))),
    agreement,
  ], say("download"));
  if (chosen) download(chosen.content + chosen.ending, chosen.reviewer);
});

async function download(name, reviewer) {
  announce(say("exporting"));
  const query = { language: state.labels, ...(reviewer && { reviewer }) };
  const response = await request(reviewPath(`export/${name}`), { query, lengthy: true }).catch((error) => {
    throw error.status === 400 ? Object.assign(error, { code: "format" }) : error;
  });
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: [state.project.project_id, reviewer, name].filter(Boolean).join("-") }).click();
  announce("");
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

async function showConsistency(place) {
  const pairs = await json(reviewPath("consistency"), { lengthy: true });
  const rows = pairs.map((pair) => [pair.reviewers.join(" – "), say("shared", percent(pair.rolling), pair.documents)]);
  fill(place, rows.length && [make("h3", {}, say("consistency")), table("dl", rows)]);
}

export function showKeys(shortcuts) {
  const keys = (names) => names.flatMap((name) => [make("kbd", {}, name), " "]);
  const onchange = ({ target }) => inBrowser.set("letters", target.checked);
  ask(say("keys"), [
    table("dl", shortcuts.map(({ shown, phrase }) => [keys(shown), say(phrase)])),
    choice("useKeys", { type: "checkbox", checked: inBrowser.get("letters") !== "false", onchange }),
  ]);
}
