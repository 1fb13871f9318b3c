// Whole-word search that ignores case, accents, and the style of apostrophes and quotation marks.

// Latin, Greek and Cyrillic accents; Hebrew points; Arabic vowel marks and the tatweel. Other
// combining marks, such as Devanagari vowels, are letters to their readers.
const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]/g;
const foldings = new Map();

function folded(text) {
  if (!foldings.has(text)) {
    const plain = text.replace(/[’‘ʼ`´′]/g, "'").replace(/[“”„«»]/g, '"');
    const bare = plain.normalize("NFKD").toLowerCase().replace(ACCENTS, "").replaceAll("ς", "σ");
    foldings.set(text, bare.replace(/\s+/g, " ").trim());
  }
  return foldings.get(text);
}

/** Each word as a piece of text: {form, first, last, space}. */
function wordPieces(sentence) {
  const piece = (form, word) => ({ form, first: word, last: word, space: sentence.spaces[word] });
  return sentence.words.map(piece);
}

/** The same as written: `du` stands for `de` and `le`. */
function writtenPieces(sentence) {
  const pieces = wordPieces(sentence);
  for (const [from, to, form] of sentence.multiword.toReversed()) {
    const token = { form, first: from - 1, last: to - 1, space: sentence.spaces[to - 1] };
    pieces.splice(from - 1, to - from + 1, token);
  }
  return pieces;
}

const isPrefixQuery = (query, text) =>
  query.length > 1 && query.endsWith("*") && text.startsWith(query.slice(0, -1));

/** The piece at which the query ends if it begins at `start`, or else null. */
function matchFrom(pieces, start, query) {
  let rest = query;
  for (let at = start; at < pieces.length; at++) {
    const form = folded(pieces[at].form);
    if (rest === form || isPrefixQuery(rest, form)) return pieces[at];
    if (!form || !rest.startsWith(form)) return null;
    rest = rest.slice(form.length);
    if (pieces[at].space && /^[\p{L}\p{N}]{2}/u.test(form.at(-1) + rest)) return null; // not "in to"
    rest = rest.trimStart();
  }
  return null;
}

/** The words that the query hits (none, if it names the id), or null if the sentence is no match. */
function searchHits(sentence, text) {
  const query = folded(text);
  if (!query) return [];
  const hits = new Set();
  for (const pieces of [
    wordPieces(sentence),
    sentence.multiword.length ? writtenPieces(sentence) : [],
  ]) {
    pieces.forEach(({ first }, start) => {
      const end = matchFrom(pieces, start, query);
      if (end) for (const word of range(first, end.last + 1)) hits.add(word);
    });
  }
  const key = folded(sentence.key);
  return hits.size || key === query || isPrefixQuery(query, key) ? [...hits] : null;
}

/** The sentence's text from word `from` on, with search hits marked and chosen words in bold. */
function markedText({ sentence, hits, chosen }, from = 0) {
  const pieces = writtenPieces(sentence).filter(({ last }) => last >= from);
  const parts = pieces.map(({ form, first, last, space }) => {
    const holds = (words) => words.some((word) => first <= word && word <= last);
    const text = holds(chosen) ? html("b", {}, form) : form;
    return [holds(hits) ? html("mark", {}, text) : text, space ? " " : ""];
  });
  return [from > 0 ? "… " : "", parts].flat(Infinity);
}
