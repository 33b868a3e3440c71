// Requests to the server. The token travels in a header, so it is never part of an address.

import { byId } from "./dom.js";

const PATIENCE_MS = 60_000;
let signingIn = null;

function signIn() {
  signingIn ??= new Promise((resolve) => {
    const dialog = byId("sign-in");
    byId("wrong-token").hidden = !sessionStorage.getItem("token");
    dialog.onclose = () => {
      sessionStorage.setItem("token", byId("token").value.replace(/[^!-~]/g, ""));
      byId("token").value = "";
      signingIn = null;
      resolve();
    };
    dialog.showModal();
  });
  return signingIn;
}

/** A GET, or with a body a POST. Throws an Error whose message is fit to show. */
export async function request(path, body, signal) {
  const token = sessionStorage.getItem("token");
  const reply = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body && JSON.stringify(body),
    signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
  }).catch(() => {
    throw new Error("The server does not answer. Check that it is running and that you are connected.");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) {
    if (token === sessionStorage.getItem("token")) await signIn();
    return request(path, body, signal);
  }
  const problem = await reply.json().catch(() => ({}));
  throw new Error(problem.error ?? `The server answered with status ${reply.status}.`);
}

/** Requests of which only the latest counts: an earlier one is dropped, with its reply or its error. */
export class Latest {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
  }

  async ask(path, body, onReply, onError) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    let reply;
    try {
      reply = await (await request(path, body, signal)).json();
    } catch (error) {
      if (!signal.aborted) onError(error);
      return;
    }
    if (!signal.aborted) onReply(reply);
  }
}
