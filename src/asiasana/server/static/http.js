// Addresses are relative, so that the pages work under any prefix.

export const credentials = { token: "" };

export async function request(path, { query = {}, body, method = body ? "POST" : "GET" } = {}) {
  const headers = credentials.token ? { authorization: `Bearer ${credentials.token.replace(/[^!-~]/g, "")}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(body);
  }
  const keepalive = typeof body === "string" && body.length < 2000; // a decision outlives its tab
  let response;
  try {
    response = await fetch(`${path}?${new URLSearchParams(query)}`, { method, headers, body, keepalive });
  } catch (error) {
    throw Object.assign(error, { offline: true });
  }
  if (!response.ok) {
    const { detail = response.statusText } = await response.json().catch(() => ({}));
    throw Object.assign(new Error(detail), { status: response.status });
  }
  return response;
}

export const json = async (...call) => (await request(...call)).json();

let turn = Promise.resolve();
let unsaved = 0;

/** Run changes one after another, in the order in which the person made them. */
export function inTurn(change) {
  unsaved += 1;
  const outcome = turn.then(change).finally(() => (unsaved -= 1));
  turn = outcome.catch(() => {});
  return outcome.then(); // a promise of its own, so that a failure is reported
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
