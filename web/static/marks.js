// Finds a post's places and organisations in its original text. They are stored as the cleaned text spells
// them, "Kathmandu Valley" for "#KathmanduValley", so only letters and digits are compared.

const LINK = /(?:https?:\/|www\.|pic\.twitter\.com\/)\S*/giu;
const ENTITY = /&(?:amp|lt|gt|quot|#\d+);/g;
const TAG = /[#@][\p{L}\p{N}\p{M}_]+/gu;
const LETTER = /[\p{L}\p{N}]\p{M}*/gu;
const JOINED = /^[\p{L}\p{N}\p{M}]{2}$/u;
const NEW_WORD = /^(?:\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}|\p{L}\p{N}|\p{N}\p{L})/u;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const SHORT = 3; // such a name must match in case ("US", not "us"), and be a whole word of a hashtag

const spansOf = (text, pattern) => [...text.matchAll(pattern)].map((m) => [m.index, m.index + m[0].length]);
const blanked = (text, pattern) => text.replace(pattern, (found) => " ".repeat(found.length));

/** The letters of a text, and for each where it starts and ends. */
function lettersOf(text) {
  const found = { exact: "", lower: "", spans: [] };
  for (const match of text.matchAll(LETTER)) {
    const exact = match[0].normalize("NFKC");
    found.exact += exact;
    found.lower += exact.toLowerCase().slice(0, exact.length);
    found.spans.push(...Array(exact.length).fill([match.index, match.index + match[0].length]));
  }
  return found;
}

/** The whole text in order, as pieces {text, kind, name}. A kind is "place", "org", "link" or none. */
export function pieces(text, places, organizations) {
  const words = blanked(blanked(text, LINK), ENTITY);
  const letters = lettersOf(words);
  const tags = spansOf(words, TAG);
  const marks = spansOf(text, LINK).map(([start, end]) => ({ start, end, kind: "link" }));
  const breaksAt = (at, long) => {
    const pair = at ? words.slice(at - 1, at + 1) : "";
    if (!JOINED.test(pair) || UNSPACED.test(pair)) return true;
    return tags.some(([start, end]) => start < at && at < end) && (long || NEW_WORD.test(words.slice(at - 1, at + 2)));
  };
  const names = [...places.map((name) => [name, "place"]), ...organizations.map((name) => [name, "org"])];
  for (const [name, kind] of names.sort(([a], [b]) => b.length - a.length)) {
    const sought = lettersOf(name);
    const long = sought.exact.length > SHORT;
    const [needle, haystack] = long ? [sought.lower, letters.lower] : [sought.exact, letters.exact];
    for (let at = needle ? haystack.indexOf(needle) : -1; at >= 0; at = haystack.indexOf(needle, at + 1)) {
      const [start, end] = [letters.spans[at][0], letters.spans[at + needle.length - 1][1]];
      const free = marks.every((mark) => mark.end <= start || end <= mark.start);
      if (free && breaksAt(start, long) && breaksAt(end, long)) marks.push({ start, end, kind, name });
    }
  }
  const result = [];
  let done = 0;
  for (const { start, end, kind, name } of marks.sort((a, b) => a.start - b.start)) {
    result.push({ text: text.slice(done, start) }, { text: text.slice(start, end), kind, name });
    done = end;
  }
  return [...result, { text: text.slice(done) }].filter((piece) => piece.text);
}
