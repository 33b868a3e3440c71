// What has been judged: as the server has it, and what is still on its way there.
// Events: "change" whenever anything differs, "saved" when all that could be saved has been.

import { request } from "./api.js";

class Judgments extends EventTarget {
  #saved = new Map(); // by topic, then by post id
  #unsaved = new Map(); // {topic, id, relevant, error}, by the first two
  #log = []; // what this page has saved, in order
  #saving = false;

  get version() {
    return this.#log.length;
  }

  /** Take the server's word for a topic, but for what was saved after it was asked at `version`. */
  load(topic, judgments, version) {
    this.#saved.set(topic, new Map(Object.entries(judgments)));
    for (const later of this.#log.slice(version)) this.#saved.get(later.topic).set(later.id, later.relevant);
  }

  of(topic, id) {
    const waiting = this.#unsaved.get(JSON.stringify([topic, id]));
    if (waiting) return { relevant: waiting.relevant, state: waiting.error ? "failed" : "saving" };
    return { relevant: this.#saved.get(topic)?.get(id) ?? null, state: "saved" };
  }

  count(topic, relevant) {
    return [...(this.#saved.get(topic)?.values() ?? [])].filter((value) => value === relevant).length;
  }

  get unsaved() {
    return [...this.#unsaved.values()];
  }

  /** Null withdraws. */
  set(topic, id, relevant) {
    this.#unsaved.set(JSON.stringify([topic, id]), { topic, id, relevant });
    this.saveAll();
  }

  discardFailed() {
    for (const [key, { error }] of this.#unsaved) if (error) this.#unsaved.delete(key);
    this.dispatchEvent(new Event("change"));
  }

  /** One at a time, so that a judgment and its undoing cannot overtake each other. */
  async saveAll() {
    for (const judgment of this.unsaved) judgment.error = null;
    this.dispatchEvent(new Event("change"));
    if (this.#saving) return;
    this.#saving = true;
    let next, anySaved;
    while ((next = [...this.#unsaved].find(([, judgment]) => !judgment.error))) {
      const [key, judgment] = next;
      const { topic, id, relevant } = judgment;
      try {
        await request("judgments", { topic, relevant: { [id]: relevant } });
        this.#saved.get(topic).set(id, relevant);
        this.#log.push(judgment);
        if (this.#unsaved.get(key) === judgment) this.#unsaved.delete(key);
        anySaved = true;
      } catch (error) {
        judgment.error = error.message;
      }
      this.dispatchEvent(new Event("change"));
    }
    this.#saving = false;
    if (anySaved) this.dispatchEvent(new Event("saved"));
  }
}

export const judgments = new Judgments();
