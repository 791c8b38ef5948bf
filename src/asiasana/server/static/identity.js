// The token, and the name under which this tab's work is stored.

import { ask, choice, field } from "./ask.js";
import { make } from "./dom.js";
import { credentials, json, patiently } from "./http.js";
import { say } from "./language.js";
import { inBrowser, inTab } from "./memory.js";
import { settled } from "./outbox.js";
import { state } from "./state.js";

const otherTabs = new BroadcastChannel(`asiasana${location.pathname}`);
let asking = null;

/** Resolves to the server's session once there is a good token and a name. */
export async function signIn(linked) {
  if (linked) keepToken(linked, inBrowser.get("token"));
  credentials.token = inTab.get("token") ?? inBrowser.get("token") ?? "";
  credentials.renew = async (refused) => {
    if (refused === credentials.token) await (asking ??= askToken().finally(() => (asking = null)));
  };
  const session = await patiently(() => json("review/session"));
  state.reviewer = inTab.get("reviewer");
  if (!state.reviewer) {
    const content = [nameField(inBrowser.get("reviewer") ?? ""), keepField()];
    await ask(say("whoAreYou"), content, say("proceed"), { insistent: true, check: arrive });
  }
  return session;
}

/** Resolves to who has the new name, if there is one: the "same" person or an "other". */
export async function changeName() {
  const content = [
    nameField(state.reviewer),
    choice("sameWithNewName", { type: "radio", name: "who", value: "same" }),
    choice("someoneElse", { type: "radio", name: "who", value: "other" }),
  ];
  const check = async ({ reviewer, who }) => {
    if (!who) return say("chooseWhich");
    if (!(await settled())) return say("saveFirst");
    return who === "same" ? rename(reviewer) : takeName(reviewer);
  };
  return (await ask(say("changeName"), content, say("proceed"), { check }))?.who;
}

const nameField = (value) => field("name", make("input", { name: "reviewer", value, maxLength: 100, required: true }));
const keepField = () =>
  choice("keepToken", { type: "checkbox", name: "keep", checked: Boolean(inBrowser.get("token")) });
const tidy = (name) => name.trim().replace(/\s+/g, " ");

async function askToken() {
  const content = [
    make("p", {}, say(credentials.token ? "wrongToken" : "tokenHelp")),
    field("token", make("input", { name: "token", type: "password", required: true })),
  ];
  const { token } = await ask(say("tokenNeeded"), content, say("proceed"), { insistent: true });
  // People paste the whole link as readily as its end.
  const linked = new URLSearchParams(token.trim().split("#")[1]).get("token");
  keepToken(linked ?? token.trim(), inBrowser.get("token"));
}

function keepToken(token, lasting) {
  inTab.set("token", (credentials.token = token));
  if (lasting) inBrowser.set("token", token);
  else inBrowser.remove("token");
}

function arrive({ reviewer, keep }) {
  keepToken(credentials.token, keep);
  return takeName(reviewer);
}

async function takeName(typed) {
  if (!tidy(typed)) return say("giveName");
  const { name, known, documents } = await json("review/sign-in", { body: { reviewer: typed } });
  if (known && name !== inBrowser.get("reviewer")) {
    const meant = await ask(say("nameInUse"), make("p", {}, say("isThatYou", name, documents)), say("thatIsMe"));
    if (!meant) return say("error_name_taken");
  }
  become(name);
}

async function rename(typed) {
  const [reviewer, name] = [state.reviewer, tidy(typed)];
  if (!name) return say("giveName");
  await json("review/rename", { body: { reviewer, name } });
  otherTabs.postMessage({ reviewer, name });
  become(name);
}

function become(name) {
  inTab.set("reviewer", (state.reviewer = name));
  inBrowser.set("reviewer", name); // only as what the next tab offers
}

otherTabs.onmessage = ({ data }) => {
  if (data.reviewer !== state.reviewer) return;
  inTab.set("reviewer", data.name);
  location.reload();
};
