// The ranked posts. Whatever has been on the screen stays where it is; only what lies below is ranked anew.

import { Latest } from "./api.js";
import { announce, byId } from "./dom.js";
import { judgments } from "./judgments.js";
import { drawPost, showJudgment } from "./post.js";
import { counted } from "./wording.js";

const BATCH = 20;
export const MAX_POSTS = 1000;

/** How far someone has come in one search. Going back to it finds it as it was left. */
export class Reading {
  posts = [];
  read = 0; // how many of them stay put
  cursor = 0;
  scroll = 0;
  undo = [];
  topic = null; // this and the next two come with the first reply
  like = [];
  more = false;

  constructor(search) {
    this.search = search;
  }
}

/** Events: "change" when the posts or the error differ, "ranked" after a reply. */
export class List extends EventTarget {
  reading = new Reading({});
  error = null;
  awaited = null; // where the cursor is to go, once there is a post there
  #list = byId("posts");
  #requests = new Latest();

  constructor() {
    super();
    addEventListener("scroll", () => this.#noteRead(), { passive: true });
    this.#list.addEventListener("focusin", ({ target }) => this.#point(this.positionOf(target)));
    judgments.addEventListener("change", () => this.#showJudgments());
    judgments.addEventListener("saved", () => this.rank());
  }

  get rows() {
    return this.#list.inert ? [] : [...this.#list.children];
  }

  get loading() {
    return this.#list.ariaBusy === "true";
  }

  positionOf(node) {
    return this.rows.indexOf(node.closest(".post"));
  }

  open(reading) {
    this.reading = reading;
    this.awaited = null;
    this.#list.inert = true; // the last search's posts linger, dimmed, but cannot be judged
    if (reading.posts.length) this.#draw(0);
    scrollTo(0, reading.scroll);
    this.rank();
  }

  /** Fill the list below what has been read. */
  rank() {
    const reading = this.reading;
    this.#noteRead();
    const read = reading.posts.slice(0, reading.read).map(({ id }) => id);
    const version = judgments.version;
    this.#settle(null, true);
    this.#requests.ask(
      "search",
      { ...reading.search, read, limit: BATCH },
      (reply) => {
        judgments.load(reply.topic, reply.judgments, version);
        this.#take(reply, read.length);
      },
      (error) => {
        if (!reading.posts.length) this.#draw(0);
        this.awaited = null;
        this.#settle(error);
      },
    );
  }

  /** Put the cursor on a post, and bring it into view. Past the last post, that loads more. */
  moveTo(position) {
    const reading = this.reading;
    this.awaited = position >= reading.posts.length && reading.more ? position : null;
    if (this.awaited) {
      reading.read = reading.posts.length;
      this.rank();
    }
    const row = this.rows[position];
    if (!row) return;
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }

  #take(reply, asked) {
    const reading = this.reading;
    this.#noteRead();
    const kept = reading.posts.slice(0, reading.read);
    const readMeanwhile = new Set(kept.slice(asked).map(({ group }) => group));
    const below = reply.posts.filter(({ group }) => !readMeanwhile.has(group));
    if (!kept.length) announce(below.length ? `${counted(below.length, "post")} shown.` : "No posts.");
    const posts = [...kept, ...below].slice(0, MAX_POSTS);
    Object.assign(reading, { posts, topic: reply.topic, like: reply.like });
    reading.more = reply.more && posts.length < MAX_POSTS;
    this.#draw(kept.length);
    this.#settle(null);
    if (this.awaited) this.moveTo(this.awaited);
    this.dispatchEvent(new Event("ranked"));
  }

  #draw(from) {
    for (const row of [...this.#list.children].slice(from)) row.remove();
    this.#list.append(...this.reading.posts.slice(from).map((post, at) => drawPost(post, from + at + 1)));
    this.#list.inert = false;
    this.rows[this.reading.cursor]?.classList.add("current");
    this.#showJudgments();
  }

  #settle(error, loading = false) {
    this.error = error;
    this.#list.ariaBusy = String(loading);
    this.dispatchEvent(new Event("change"));
  }

  #showJudgments() {
    const { topic, posts } = this.reading;
    this.rows.forEach((row, at) => showJudgment(row, judgments.of(topic, posts[at].judged_as)));
  }

  #point(position) {
    this.#list.querySelector(".current")?.classList.remove("current");
    this.rows[position].classList.add("current");
    this.reading.cursor = position;
    this.reading.read = Math.max(this.reading.read, position + 1);
  }

  #noteRead() {
    const [reading, rows] = [this.reading, this.rows];
    while (rows[reading.read]?.getBoundingClientRect().top < innerHeight) reading.read += 1;
  }
}
