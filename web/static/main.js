// Ties the parts together: the address says what is shown, and every control changes the address.

import { NO_QUESTION, addressOf, searchOf } from "./address.js";
import { Latest, request } from "./api.js";
import { byId, element } from "./dom.js";
import { drawIndex, drawSearch, drawState, notice } from "./frame.js";
import { startJudging, toast } from "./judging.js";
import { judgments } from "./judgments.js";
import { startKeys } from "./keys.js";
import { List, Reading } from "./list.js";
import { Overview } from "./overview.js";

const REMEMBERED = 50;

const list = new List();
const overview = new Overview(change);
const indexRequests = new Latest();
const readings = new Map(); // by the state of their entry in the history
let topics;

function show() {
  const search = searchOf(location.search);
  if (!(search.q || search.topic || search.like)) search.topic = topics[0].id;
  const key = readings.has(history.state) ? history.state : Math.random();
  if (!readings.has(key)) readings.set(key, new Reading(search));
  if (readings.size > REMEMBERED) readings.delete(readings.keys().next().value);
  history.replaceState(key, "", addressOf(search));
  const listHadFocus = byId("results").contains(document.activeElement);
  toast("");
  list.reading.scroll = scrollY;
  drawSearch(search, topics, change);
  overview.expire(search);
  list.open(readings.get(key));
  if (listHadFocus) byId("title").focus({ preventScroll: true });
}

/** The search that is already shown starts again from the top. */
function go(address) {
  history[address === addressOf(list.reading.search) ? "replaceState" : "pushState"](null, "", address);
  show();
  indexRequests.ask("index", null, drawIndex, () => {}); // the count of posts; the search reports any failure
}

function change(parts) {
  go(addressOf({ ...list.reading.search, ...parts }));
}

async function download() {
  const { search, topic } = list.reading;
  try {
    const href = URL.createObjectURL(await (await request("csv", search)).blob());
    element("a", { href, download: `crisisrank-${(topic ?? "posts").slice(0, 60)}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toast(`Nothing was downloaded. ${error.message}`);
  }
}

function followLink(event) {
  const link = event.target.closest("#topics a, a.like");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
}

function start(index) {
  topics = index.topics;
  drawIndex(index);
  startJudging(list);
  startKeys(list);
  for (const source of [list, judgments]) source.addEventListener("change", () => drawState(list, change));
  list.addEventListener("change", () => list.error && !list.reading.posts.length && overview.fail(list.error));
  list.addEventListener("ranked", () => overview.catchUp(list.reading.search));
  byId("search").addEventListener("submit", () => {
    const q = byId("words").value.trim();
    if (!q) return;
    change({ ...NO_QUESTION, q });
    byId("title").focus({ preventScroll: true }); // so that keys act on the posts, and a phone's keyboard goes
  });
  for (const button of byId("show").children) {
    button.onclick = () => change({ show: button.dataset.show === "all" ? null : button.dataset.show });
  }
  byId("rerank").onclick = () => change({});
  byId("more").onclick = () => list.moveTo(list.reading.posts.length);
  byId("download").onclick = download;
  addEventListener("click", followLink);
  addEventListener("popstate", show);
  show();
}

history.scrollRestoration = "manual";
byId("search").addEventListener("submit", (event) => event.preventDefault());
indexRequests.ask("index", null, start, (error) => {
  byId("title").textContent = "crisisrank";
  byId("posts").ariaBusy = "false";
  notice("The index could not be opened", error.message, "Try again", () => location.reload(), true);
});
