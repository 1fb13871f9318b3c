// Unpacks what explorer.py wrote. Here words count from 0 and heads from 1, with 0 for the root.

const packed = JSON.parse(byId("data").textContent);
const STYLE = packed.style;

function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** One sentence's part of each of several lists that run over the whole corpus. */
function slices(columns, { start, size }) {
  const cut = ([name, column]) => [name, column.slice(start, start + size)];
  return Object.fromEntries(Object.entries(columns).map(cut));
}

function sentencesOf(treebank) {
  const { words, spaces, relations, centres, halves } = treebank;
  let end = 0;
  return treebank.sizes.map((size, index) => {
    const place = { start: end, size };
    end += size;
    return {
      index,
      ...place,
      ...slices({ words, spaces, relations, centres, halves }, place),
      key: treebank.keys[index],
      rightToLeft: Boolean(treebank.rightToLeft[index]),
      multiword: treebank.multiword[index],
      gold: slices(treebank.gold, place),
    };
  });
}

const unpacked = await unpack(packed.trees).json();
const TREEBANKS = unpacked.treebanks.map((treebank) => ({
  sentences: sentencesOf(treebank),
  relations: [...new Set(treebank.relations)].sort(),
}));
const RUNS = unpacked.runs.map((run, index) => ({
  ...run,
  ...TREEBANKS[run.treebank],
  number: index + 1,
  maps: packed.maps[index],
  notAnalysed: new Set(run.notAnalysed),
}));

const arcsOf = (run, sentence) => slices(run.arcs, sentence);
const headOf = (run, sentence, word) => run.arcs.heads[sentence.start + word];

function verdictOf(run, sentence, word) {
  const head = headOf(run, sentence, word);
  if (head === sentence.gold.heads[word]) return "correct";
  return sentence.gold.heads[head - 1] === word + 1 ? "reversed" : "wrong";
}

/** The words, from 0, for which `test` holds. */
const wordsWhere = (sentence, test) => range(0, sentence.size).filter(test);

const scoreOf = (run, sentence) =>
  wordsWhere(sentence, (word) => verdictOf(run, sentence, word) === "correct").length / sentence.size;

/** A sentence's heat map as indices into the shades, row after row. */
async function shadesOf(run, sentence) {
  const chunk = Math.floor(sentence.index / packed.mapsPerChunk);
  if (typeof run.maps[chunk] === "string") run.maps[chunk] = unpack(run.maps[chunk]).arrayBuffer();
  const before = run.sentences.slice(chunk * packed.mapsPerChunk, sentence.index);
  const start = before.reduce((cells, { size }) => cells + size ** 2, 0);
  return new Uint8Array(await run.maps[chunk], start, sentence.size ** 2);
}
