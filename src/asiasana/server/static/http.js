// Addresses are relative, so that the pages work under any prefix.

import { noteTrouble } from "./notices.js";

const SLOW = 4000; // milliseconds
const RETRY = 1500;

/** `renew` gets a token that was refused, and resolves when there is another to try. */
export const credentials = { token: "", renew: null };

export const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY));

let slow = 0;
let probing = false;

/** Throws an error with `offline`, or with the `status` and the fields of the server's problem. */
export async function request(path, how = {}) {
  const { token, renew } = credentials;
  const response = await answer(path, how);
  if (response.ok) return response;
  if (response.status === 401 && renew) return renew(token).then(() => request(path, how));
  const own = isProblem(response) ? await response.json() : { foreign: true };
  throw Object.assign(new Error(own.detail ?? ""), own, { status: response.status });
}

export async function json(...call) {
  const response = await request(...call);
  return response.status === 204 ? null : response.json().catch(lost);
}

/** For what a page cannot begin without. */
export async function patiently(work) {
  for (;; await pause()) {
    try {
      return await work();
    } catch (error) {
      if (!error.offline) throw error;
    }
  }
}

/** `lengthy` work may take its time with no word of the server's being slow. */
async function answer(path, { query = {}, body, method = body ? "POST" : "GET", lengthy, signal }) {
  const headers = credentials.token ? { authorization: `Bearer ${credentials.token.replace(/[^!-~]/g, "")}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(body);
  }
  const keepalive = typeof body === "string" && body.length < 2000; // a decision outlives its tab
  let late = 0;
  const timer = lengthy || setTimeout(() => noteTrouble({ slow: (slow += late = 1) }), SLOW);
  try {
    const address = `${path}?${new URLSearchParams(query)}`;
    const response = await fetch(address, { method, headers, body, keepalive, signal }).catch(lost);
    if (response.status >= 502 && !isProblem(response)) lost(); // a proxy with nothing behind it
    noteTrouble({ offline: false });
    return response;
  } finally {
    clearTimeout(lengthy ? null : timer);
    noteTrouble({ slow: (slow -= late) });
  }
}

const isProblem = (response) => response.headers.get("content-type") === "application/problem+json";

function lost() {
  noteTrouble({ offline: true });
  if (!probing) {
    probing = true;
    pause().then(() => patiently(() => answer("health", {}))).then(() => {
      probing = false;
      dispatchEvent(new Event("reconnected"));
    });
  }
  throw Object.assign(new Error("offline"), { offline: true });
}
