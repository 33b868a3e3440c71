// A search is what the API takes, and the page's address holds it.

const SINGLE = ["q", "topic", "since", "until", "show"];
const REPEATED = ["like", "place", "org", "category"];

export const NO_FILTERS = { place: null, org: null, category: null, since: null, until: null };
export const NO_QUESTION = { q: null, topic: null, like: null, show: null };

export function searchOf(query) {
  const parameters = new URLSearchParams(query);
  const search = {};
  for (const name of [...SINGLE, ...REPEATED]) {
    const values = parameters.getAll(name).filter((value) => value.trim());
    if (values.length) search[name] = SINGLE.includes(name) ? values[0] : values;
  }
  return search;
}

export function addressOf(search) {
  const parameters = new URLSearchParams();
  for (const name of new Set(["q", "topic", ...REPEATED, ...SINGLE])) {
    for (const value of [search[name] ?? []].flat()) parameters.append(name, value);
  }
  return `?${parameters}`.replaceAll("%3A", ":");
}

export const isFiltered = (search) => Object.keys(NO_FILTERS).some((name) => name in search);
