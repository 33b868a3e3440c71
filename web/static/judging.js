// Judging by click or key, undoing, and saying what has not been saved.

import { announce, byId } from "./dom.js";
import { judgments } from "./judgments.js";
import { counted } from "./wording.js";

const TOAST_MS = 8000;
let toastTimer;

export function toast(message, undoable = false) {
  byId("toast").hidden = !message;
  byId("toast").firstChild.textContent = message;
  byId("undo").hidden = !undoable;
  announce(message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

export function judge(list, position, relevant) {
  const { topic, posts, undo } = list.reading;
  const id = posts[position].judged_as;
  const before = judgments.of(topic, id).relevant;
  if (before !== relevant) undo.push({ position, id, before });
  list.reading.read = Math.max(list.reading.read, position + 1);
  judgments.set(topic, id, relevant);
  const verdict = relevant === null ? "no longer judged" : relevant ? "relevant" : "not relevant";
  const hint = undo.length === 1 ? " Posts that you have not seen yet are ranked again." : "";
  toast(`Post ${position + 1} is ${verdict}.${hint}`, undo.length > 0);
}

export function undo(list) {
  const last = list.reading.undo.pop();
  if (!last) return toast("Nothing to undo.");
  judgments.set(list.reading.topic, last.id, last.before);
  list.moveTo(last.position);
  toast(`Undone for post ${last.position + 1}.`, list.reading.undo.length > 0);
}

function showUnsaved() {
  const failed = judgments.unsaved.filter(({ error }) => error);
  byId("unsaved").hidden = !failed.length;
  if (!failed.length) return;
  byId("unsaved").firstChild.textContent =
    `${counted(failed.length, "judgment is", "judgments are")} not saved. ${failed[0].error}`;
  byId("toast").hidden = true;
}

export function startJudging(list) {
  byId("posts").addEventListener("click", ({ target }) => {
    if (!target.matches(".yes, .no")) return;
    const [position, relevant] = [list.positionOf(target), target.matches(".yes")];
    // A second click withdraws a judgment, unless it failed to save: then the click is another try.
    const withdraw = target.ariaPressed === "true" && list.rows[position].dataset.state !== "failed";
    judge(list, position, withdraw ? null : relevant);
  });
  byId("undo").onclick = () => undo(list);
  byId("save-again").onclick = () => judgments.saveAll();
  byId("discard").onclick = () => judgments.discardFailed();
  judgments.addEventListener("change", showUnsaved);
  addEventListener("online", () => judgments.saveAll());
  addEventListener("beforeunload", (event) => {
    if (judgments.unsaved.length) event.preventDefault();
  });
}
