// Times, numbers, categories and reasons as an analyst would say them.

const CATEGORIES = {
  need: "Need", offer: "Offer", damage: "Damage", casualties: "Casualties", missing: "Missing people",
  displaced: "Displaced people", advice: "Advice", sympathy: "Sympathy", unrelated: "Unrelated",
};
const REASONS = {
  "meaning": "related in meaning",
  "has what was typed": "has all your words",
  "set aside": "judged not relevant",
  "has it word for word": "has your words exactly",
  "reads as need": "asks for help",
  "reads as offer": "offers help",
  "reads as damage": "reports damage",
  "reads as casualties": "reports casualties",
  "reads as missing": "about missing people",
  "reads as displaced": "about displaced people",
  "reads as advice": "warns or advises",
  "reads as sympathy": "expresses sympathy",
  "reads as unrelated": "seems off the subject",
  "reads as money": "about money",
  "reads as response": "about relief work",
  "reads as eyewitness": "sounds first-hand",
  "reads as official": "sounds official",
  "reads as charity": "sounds like a charity",
  "reads as factual": "states a checkable fact",
};
const WORD = /^word (“.*”)$/;
const NOTABLE = 0.03; // of all that counts for or against a post
// These move a post to one end of the ranking, and would dwarf every other reason.
const DECISIVE = ["judged relevant", "set aside", "has it word for word", "has what was typed"];

const utc = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const SHORT = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
const [short, full] = [utc(SHORT), utc({ ...SHORT, year: "numeric" })];

/** A time with no zone is in UTC, as it is for the server. */
export const dateOf = (time) => new Date(/T[\d:.]+$/.test(time) ? `${time}Z` : time);
export const fullTime = (time) => (isNaN(dateOf(time)) ? time : full.format(dateOf(time)));
export const axisTime = (time, withYear) => (withYear ? full : short).format(dateOf(time));

export function period(since, until) {
  if (!since || !until) return since ? `From ${fullTime(since)} UTC` : `Before ${fullTime(until)} UTC`;
  const [[day, from], [lastDay, to]] = [since, until].map((time) => fullTime(time).split(", "));
  return `${day === lastDay ? `${day}, ${from}–${to}` : `${fullTime(since)} – ${fullTime(until)}`} UTC`;
}

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
export const categoryName = (name) => (Object.hasOwn(CATEGORIES, name) ? CATEGORIES[name] : name);

export function reasonName(label, value) {
  if (label === "meaning" && value < 0) return "different in meaning";
  return REASONS[label] ?? label.replace(WORD, "says $1");
}

/** The sizes of the reasons that can be compared with one another. */
export const sizesOf = (why) => why.filter(({ label }) => !DECISIVE.includes(label)).map(({ value }) => Math.abs(value));

/** What counts most for a post and against it, in a line. */
export function account(why) {
  const named = why.filter(({ label }) => label !== "other");
  const total = sizesOf(named).reduce((sum, size) => sum + size, 0);
  const side = (sign, most) => {
    const labels = named.filter(({ value }) => sign * value > NOTABLE * total).map(({ label }) => label);
    const words = labels.flatMap((label) => label.match(WORD)?.[1] ?? []).slice(0, 3).join(", ");
    const phrases = labels.map((label) => (WORD.test(label) ? `says ${words}` : reasonName(label, sign)));
    return [...new Set(phrases)].slice(0, most).join(" · ");
  };
  const [up, down] = [side(1, 3), side(-1, 1)];
  return `Why: ${up || "nothing much in its favour"}${down && `. Against: ${down}`}`;
}
