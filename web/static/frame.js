// What surrounds the posts: the topics, the heading, the filters in use, and the empty and error states.

import { NO_FILTERS, NO_QUESTION, addressOf, isFiltered } from "./address.js";
import { byId, element } from "./dom.js";
import { judgments } from "./judgments.js";
import { MAX_POSTS } from "./list.js";
import { categoryName, counted, period } from "./wording.js";

export const FACTS = {
  id: "facts",
  title: "Fact-checkable",
  description: "Posts that state something that can be checked. They may be true or false.",
};
const HOW_TO = "Mark a few posts relevant or not, and the ranking learns what you mean.";
const NONE_JUDGED = {
  unjudged: "Every post here has been judged",
  relevant: "No post here is marked relevant",
  irrelevant: "No post here is marked not relevant",
};

export function drawIndex(index) {
  byId("index").replaceChildren(element("bdi", {}, index.name), " ", element("span", {}, counted(index.posts, "post")));
  if (byId("topics").children.length) return;
  byId("topics").append(
    ...[...index.topics, FACTS].map(({ id, title, description }) => {
      const link = element("a", { title: description, dir: "auto" }, title || id);
      link.dataset.topic = id;
      return element("li", {}, link);
    }),
  );
}

/** The parts that follow from the search alone. */
export function drawSearch(search, topics, change) {
  const topic = [...topics, FACTS].find(({ id }) => id === search.topic);
  const title = search.like ? "More like this" : topic?.title || (search.topic ?? search.q);
  document.title = `${title} · crisisrank`;
  byId("title").textContent = title;
  byId("description").textContent = topic?.description || (search.q ? HOW_TO : "");
  byId("description").classList.toggle("quote", Boolean(search.like));
  byId("words").value = search.q ?? "";
  for (const link of byId("topics").querySelectorAll("a")) {
    link.href = addressOf({ ...search, ...NO_QUESTION, topic: link.dataset.topic });
    link.ariaCurrent = link.dataset.topic === search.topic ? "page" : null;
    if (link.ariaCurrent) byId("topics").scrollLeft = link.offsetLeft - byId("topics").clientWidth / 3;
  }
  for (const button of byId("show").children) {
    button.ariaPressed = String(button.dataset.show === (search.show ?? "all"));
  }
  drawFilters(search, change);
}

function drawFilters(search, change) {
  const chip = (kind, text, without) => {
    const onclick = () => {
      change(without);
      byId("title").focus();
    };
    return element("button", { className: kind, ariaLabel: `Remove the filter ${text}`, onclick }, element("bdi", {}, text));
  };
  const chips = ["place", "org", "category"].flatMap((kind) =>
    (search[kind] ?? []).map((name) =>
      chip(kind, kind === "category" ? categoryName(name) : name, { [kind]: search[kind].filter((other) => other !== name) }),
    ),
  );
  if (search.since || search.until) {
    chips.push(chip("time", period(search.since, search.until), { since: null, until: null }));
  }
  byId("filters").replaceChildren(...chips);
}

/** The parts that follow from the replies. */
export function drawState(list, change) {
  const { search, posts, more, topic, like, undo } = list.reading;
  const empty = !posts.length && !list.loading;
  if (like.length) byId("description").textContent = like.map(({ text }) => text).join("\n");
  for (const [show, relevant] of [["relevant", true], ["irrelevant", false]]) {
    byId("show").querySelector(`[data-show=${show}] .count`).textContent = judgments.count(topic, relevant) || "";
  }
  byId("rerank").hidden = !undo.length;
  byId("download").disabled = empty;
  byId("more").hidden = !more || Boolean(list.error);
  byId("more").textContent = list.loading ? "Loading…" : "Load more";
  byId("end").hidden = more || !posts.length || Boolean(list.error);
  byId("end").textContent =
    posts.length < MAX_POSTS ? "No more posts." : "The list ends here. Add a filter, or choose “To judge”.";

  if (list.error) {
    const title = posts.length ? "The rest could not be ranked" : "The search failed";
    notice(title, list.error.message, "Try again", () => list.rank(), true);
  } else if (!empty) {
    byId("notice").hidden = true;
  } else if (search.show in NONE_JUDGED) {
    notice(NONE_JUDGED[search.show], "Each search keeps its own judgments.", "Show all posts", () => change({ show: null }));
  } else if (isFiltered(search)) {
    notice("No post passes these filters", "Remove one, or all of them.", "Clear the filters", () => change(NO_FILTERS));
  } else {
    notice("No posts", "Add some with “crisisrank index”, or try other words.", "Look again", () => list.rank());
  }
}

export function notice(title, text, action, onclick, failure = false) {
  const [heading, paragraph, button] = byId("notice").children;
  Object.assign(byId("notice"), { hidden: false, className: failure ? "failure" : "", role: failure ? "alert" : null });
  heading.textContent = title;
  paragraph.textContent = text;
  Object.assign(button, { textContent: action, onclick });
}
