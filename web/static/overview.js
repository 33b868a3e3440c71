// The timeline and the commonest names of the best matches. Each is a filter.

import { Latest } from "./api.js";
import { byId, element, sized } from "./dom.js";
import { axisTime, categoryName, counted, dateOf, period } from "./wording.js";

const LISTS = { place: "places", org: "organizations", category: "categories" };
const NOTHING = { posts: 0, timeline: [], places: [], organizations: [], categories: [] };
const HALF_YEAR_MS = 183 * 24 * 3600 * 1000;

export class Overview {
  #panel = byId("overview");
  #requests = new Latest();
  #change;
  #due = false;

  /** `change` takes the parts of the search that are to differ. */
  constructor(change) {
    this.#change = change;
    const wide = matchMedia("(min-width: 60rem)");
    wide.onchange = () => (this.#panel.open = wide.matches);
    wide.onchange();
    byId("timeline").onkeydown = moveAlongBars;
    byId("times").onsubmit = (event) => {
      event.preventDefault();
      const time = (name) => (event.target[name].value ? `${event.target[name].value}Z` : null);
      change({ since: time("since"), until: time("until") });
    };
  }

  /** What is shown belongs to another search. */
  expire(search) {
    this.#requests.cancel();
    this.#due = true;
    this.#panel.ariaBusy = "true";
    for (const name of ["since", "until"]) {
      byId("times")[name].value = dateOf(search[name]).toJSON()?.slice(0, 16) ?? "";
    }
  }

  /** Once for each search, after its posts have come. It holds still while they are judged. */
  catchUp(search) {
    if (!this.#due) return;
    this.#due = false;
    this.#requests.ask("overview", search, (reply) => this.#draw(search, reply), (error) => this.fail(error));
  }

  fail(error) {
    this.#due = true;
    this.#draw({}, NOTHING);
    byId("counted").textContent = `No overview. ${error.message.split(/(?<=\.)\s/)[0]}`;
  }

  #draw(search, overview) {
    const focused = this.#panel.contains(document.activeElement) && document.activeElement.dataset.key;
    byId("counted").textContent = overview.posts
      ? `Among the ${counted(overview.posts, "best match", "best matches")}`
      : "Nothing to count";
    this.#drawTimeline(overview.timeline);
    for (const [kind, list] of Object.entries(LISTS)) {
      const counts = overview[list];
      byId(kind).parentElement.hidden = !counts.length;
      byId(kind).replaceChildren(...counts.map((count) => this.#name(search, kind, count, counts[0].posts)));
    }
    this.#panel.ariaBusy = "false";
    if (!focused) return;
    const again = [...this.#panel.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === focused);
    (again ?? byId("title")).focus({ preventScroll: true });
  }

  #name(search, kind, { name, posts }, most) {
    const chosen = (search[kind] ?? []).some((value) => value.toLowerCase() === name.toLowerCase());
    const button = element(
      "button",
      { ariaPressed: String(chosen), onclick: () => this.#change({ [kind]: chosen ? null : [name] }) },
      element("bdi", {}, kind === "category" ? categoryName(name) : name),
      element("span", { className: "count" }, String(posts)),
    );
    button.dataset.key = `${kind} ${name}`;
    return element("li", {}, sized(button, posts / most));
  }

  #drawTimeline(periods) {
    byId("when").hidden = !periods.length;
    const most = Math.max(...periods.map(({ posts }) => posts));
    const bars = periods.map(({ since, until, posts }, at) => {
      const title = `${period(since, until)}: ${counted(posts, "post")}`;
      const bar = element("button", { title, ariaLabel: title, tabIndex: at ? -1 : 0, disabled: !posts });
      bar.onclick = () => this.#change({ since, until });
      bar.dataset.key = since;
      return sized(bar, posts / most);
    });
    byId("timeline").replaceChildren(...bars);
    if (!periods.length) return;
    const ends = [periods[0].since, periods.at(-1).until];
    const withYear = dateOf(ends[1]) - dateOf(ends[0]) > HALF_YEAR_MS;
    ends.forEach((time, at) => (byId("axis").children[at].textContent = axisTime(time, withYear)));
  }
}

/** The bars are one stop for Tab, and the arrows move among them. */
function moveAlongBars(event) {
  const bars = [...event.currentTarget.querySelectorAll(":enabled")];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const next = step && !event.altKey && bars[bars.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}
