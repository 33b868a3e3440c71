// One post of the list.

import { addressOf } from "./address.js";
import { byId, element, sized } from "./dom.js";
import { pieces } from "./marks.js";
import { account, categoryName, counted, fullTime, reasonName, sizesOf } from "./wording.js";

const TITLES = { place: "Place", org: "Organisation" };
// Overrides would let a post show its letters in another order than it has them.
const OVERRIDES = /[\u202d\u202e]/g;

function drawPiece({ text, kind }) {
  const shown = text.replace(OVERRIDES, "");
  if (kind === "link") return element("span", { className: "link", dir: "ltr" }, shown);
  return kind ? element("mark", { className: kind, title: TITLES[kind] }, shown) : shown;
}

/** A post's own place tag is not in its text, so it stands with the time and the author. */
function about(post, marked) {
  const inText = marked.map(({ name }) => name?.toLowerCase() ?? "");
  const tagged = post.locations.filter((name) => !inText.some((other) => other.includes(name.toLowerCase())));
  return [
    post.created_at && element("time", { dateTime: post.created_at }, `${fullTime(post.created_at)} UTC`),
    post.author && element("bdi", {}, post.author),
    post.copies > 1 && element("span", { className: "copies" }, counted(post.copies, "copy", "copies")),
    ...tagged.map((name) => drawPiece({ text: name, kind: "place" })),
    ...post.categories.map((name) => element("span", { className: "category" }, categoryName(name))),
  ].filter(Boolean);
}

function reasons(why) {
  const named = why.filter(({ label }) => label !== "other");
  const largest = Math.max(0, ...sizesOf(named));
  return named.flatMap(({ label, value }) => [
    element("dt", {}, reasonName(label, value)),
    sized(
      element("dd", { className: value > 0 ? "up" : "down" }, `${value > 0 ? "+" : "−"}${Math.abs(value).toFixed(2)}`),
      Math.min(Math.abs(value) / largest, 1),
    ),
  ]);
}

export function drawPost(post, position) {
  const row = byId("post").content.firstElementChild.cloneNode(true);
  const part = (selector) => row.querySelector(selector);
  const marked = pieces(post.text, post.locations, post.organizations);
  row.dataset.id = post.id;
  part(".rank").textContent = position;
  Object.assign(part(".text"), { id: `text-${position}`, lang: post.lang ?? "" }).append(...marked.map(drawPiece));
  for (const control of [row, part(".yes"), part(".no")]) control.setAttribute("aria-describedby", `text-${position}`);
  part(".about").prepend(...about(post, marked));
  part(".why summary").textContent = account(post.why);
  part(".why dl").append(...reasons(post.why));
  part(".like").href = addressOf({ like: post.id });
  if (/^https?:\/\//i.test(post.url ?? "")) Object.assign(part(".source"), { href: post.url, title: post.url });
  else part(".source").remove();
  return row;
}

export function showJudgment(row, { relevant, state }) {
  Object.assign(row.dataset, { relevant, state });
  row.querySelector(".yes").setAttribute("aria-pressed", relevant === true);
  row.querySelector(".no").setAttribute("aria-pressed", relevant === false);
  row.querySelector(".failed").hidden = state !== "failed";
}
