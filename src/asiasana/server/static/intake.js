// Adding documents: a pasted text, or files.

import { open } from "./documents.js";
import { $, fill, make } from "./dom.js";
import { alone } from "./haste.js";
import { json } from "./http.js";
import { say } from "./language.js";
import { announce, serverWords, warn } from "./notices.js";
import { loadQueue } from "./queue.js";
import { reviewPath, state } from "./state.js";

async function addDocuments(call, body) {
  const [{ project, document }, path] = [state, reviewPath(call)];
  fill($("#working"), say("reading"));
  announce(say("reading"));
  const added = await json(path, { body, lengthy: true })
    .catch((error) => (error.code === "no_documents" ? { ...error, problems: [error.message] } : Promise.reject(error)))
    .finally(() => fill($("#working")));
  announce(added.first ? say("queued", added.new, added.documents - added.new) : "");
  if (added.problems.length) tellUnread(added);
  if (!added.first) return;
  await loadQueue();
  // A long upload may end when the person is at work on something else.
  if (project === state.project && document === state.document) await open(added.first, { onward: Boolean(document) });
}

function tellUnread({ unread, failures = unread.length, problems }) {
  const worded = ({ file, line, cause }) => {
    const place = [file, line && say("line", line)].filter(Boolean).join(", ");
    return make("p", {}, place && `${place}: `, say(`file_${cause}`));
  };
  const heading = make("p", {}, failures ? say("unreadable", failures) : say("noneInFiles"));
  warn(heading, unread.map(worded), serverWords(problems.join("\n")));
}

async function addFiles(files) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  $("#files").value = "";
  if (body.has("file") && state.project) await addDocuments("files", body);
}

const addPasted = alone(async () => {
  const text = $("#pasted").value;
  if (!text.trim()) return announce(say("pasteFirst"));
  await addDocuments("documents", { text });
  if ($("#pasted").value === text) $("#pasted").value = "";
});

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

$("#intake").onsubmit = (event) => {
  event.preventDefault();
  addPasted();
};
$("#pasted").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) addPasted();
};
$("#choose").onclick = () => $("#files").click();
$("#files").onchange = ({ target }) => addFiles(target.files);
