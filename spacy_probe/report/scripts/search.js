// Search that ignores case, accents, and the style of apostrophes and quotation marks.

// Latin, Greek and Cyrillic accents; Hebrew points; Arabic vowel marks and the tatweel. Other
// combining marks, such as Devanagari vowels, are letters to their readers.
const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]/g;
// In these scripts a reader sees no word boundaries, or in Korean none before a particle.
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
const foldings = new Map();

function folded(text) {
  if (!foldings.has(text)) {
    const plain = text.replace(/[’‘ʼ`´′]/g, "'").replace(/[“”„«»「」『』]/g, '"');
    const bare = plain.normalize("NFKD").toLowerCase().replace(ACCENTS, "").replaceAll("ς", "σ");
    foldings.set(text, bare.normalize("NFC").replace(/\s+/g, " ").trim());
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

/** The position after the query's last piece if it matches at `start`, or else `start`. */
function matchEnd(pieces, start, query) {
  let rest = query;
  for (let at = start; at < pieces.length; at++) {
    const form = folded(pieces[at].form);
    if (rest === form || isPrefixQuery(rest, form)) return at + 1;
    if (!form || !rest.startsWith(form)) break;
    rest = rest.slice(form.length);
    if (pieces[at].space && /^[\p{L}\p{N}]{2}/u.test(form.at(-1) + rest)) break; // not "in to"
    rest = rest.trimStart();
  }
  return start;
}

/** The pieces in every match of whole words. */
function wholeWordMatches(pieces, query) {
  return pieces.flatMap((_, start) => pieces.slice(start, matchEnd(pieces, start, query)));
}

/** The pieces that any match touches, wherever in a word it starts or ends. */
function stringMatches(pieces, query) {
  const forms = pieces.map(({ form }) => folded(form).replaceAll(" ", ""));
  const [text, wanted] = [forms.join(""), query.replace(/ |(?<=.)\*$/g, "")];
  const pieceAt = forms.flatMap((form, at) => Array(form.length).fill(pieces[at]));
  const touched = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1))
    touched.push(...pieceAt.slice(at, at + wanted.length));
  return touched;
}

/** Numbers and foreign names in such a sentence have no visible boundaries either. */
const isUnspaced = (sentence) =>
  (sentence.unspaced ??=
    wordsWhere(sentence, (word) => UNSPACED.test(sentence.words[word])).length > sentence.size / 3);

/** The words that the query hits (none, if it names the id), or null if the sentence is no match. */
function searchHits(sentence, text) {
  const typed = folded(text);
  if (!typed) return [];
  const unquoted = typed.replace(/^(["']) ?(.*?[^ ]) ?\1$/, "$2");
  const queries = new Set([typed, unquoted]);
  const matches = UNSPACED.test(typed) || isUnspaced(sentence) ? stringMatches : wholeWordMatches;
  const readings = [wordPieces(sentence), sentence.multiword.length ? writtenPieces(sentence) : []];
  const found = [...queries].flatMap((query) => readings.flatMap((some) => matches(some, query)));
  const hits = new Set(found.flatMap(({ first, last }) => range(first, last + 1)));
  const names = [sentence.key, sentence.id].map(folded);
  const isNamed = (query) => names.some((name) => name === query || isPrefixQuery(query, name));
  return hits.size || [...queries].some(isNamed) ? [...hits] : null;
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
