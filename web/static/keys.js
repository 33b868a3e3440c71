// The keyboard.

import { byId } from "./dom.js";
import { judge, undo } from "./judging.js";

/** On a layout with other letters, a key goes by its place. */
const keyOf = ({ key, code }) => (/^[^ -~]$/.test(key) ? code.replace("Key", "") : key).toLowerCase();

function isOnScreen(row) {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > byId("search").getBoundingClientRect().bottom + 24 && top < innerHeight - 24;
}

export function startKeys(list) {
  /** A key acts only on a post that is marked and in sight. Otherwise it marks one. */
  const onPost = (action) => () => {
    const [rows, at] = [list.rows, list.reading.cursor];
    if (!rows[at] || list.awaited) return;
    if (rows[at].contains(document.activeElement) && isOnScreen(rows[at])) action(at, rows[at]);
    else list.moveTo(isOnScreen(rows[at]) ? at : Math.max(rows.findIndex(isOnScreen), 0));
  };
  const judgeAndGoOn = (relevant) => (at) => {
    judge(list, at, relevant);
    list.moveTo(at + 1);
  };
  const press = (selector) => (_, row) => row.querySelector(selector)?.click();
  const actions = new Map(Object.entries({
    j: onPost((at) => list.moveTo(at + 1)),
    k: onPost((at) => list.moveTo(at - 1)),
    r: onPost(judgeAndGoOn(true)),
    n: onPost(judgeAndGoOn(false)),
    w: onPost(press(".why summary")),
    m: onPost(press(".like")),
    o: onPost(press(".source")),
    u: () => undo(list),
    "/": () => byId("words").select(),
    "?": () => byId("keys").showModal(),
  }));

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, dialog")) return;
    const key = keyOf(event);
    if (!actions.has(key)) return;
    event.preventDefault();
    if (!event.repeat || "jk".includes(key)) actions.get(key)(); // a key held down must not judge unread posts
  });
  byId("open-keys").onclick = actions.get("?");
  byId("skip").onclick = () => list.moveTo(list.reading.cursor);
}
