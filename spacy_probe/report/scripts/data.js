// Unpacks what explorer.py wrote. Here words count from 0 and heads from 1, with 0 for the root.

const packed = JSON.parse(byId("data").textContent);
const STYLE = packed.style;

function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** A sentence's part of each of several lists that run over the whole corpus. */
function slices(columns, { start, size }) {
  const cut = ([name, column]) => [name, column.slice(start, start + size)];
  return Object.fromEntries(Object.entries(columns).map(cut));
}

/** Its lists are cut from the treebank's when first read, so that a large report opens at once. */
class Sentence {
  constructor(treebank, index, start) {
    this.treebank = treebank;
    this.index = index;
    this.start = start;
    this.size = treebank.sizes[index];
    this.id = treebank.ids[index];
    this.key = treebank.keys[index];
    this.rightToLeft = Boolean(treebank.rightToLeft[index]);
    this.multiword = treebank.multiword[index];
  }

  static {
    for (const name of ["words", "spaces", "centres", "halves", "gold"]) {
      Object.defineProperty(this.prototype, name, {
        get() {
          const all = this.treebank[name];
          const value =
            name === "gold" ? slices(all, this) : all.slice(this.start, this.start + this.size);
          return Object.defineProperty(this, name, { value })[name];
        },
      });
    }
  }
}

function sentencesOf(treebank) {
  let end = 0;
  return treebank.sizes.map((size, index) => new Sentence(treebank, index, (end += size) - size));
}

const unpacked = await unpack(packed.trees).json();
const TREEBANKS = unpacked.treebanks.map((treebank) => ({
  sentences: sentencesOf(treebank),
  relations: [...new Set(treebank.gold.labels)].sort(),
}));
const RUNS = unpacked.runs.map((run, index) => ({
  ...run,
  ...TREEBANKS[run.treebank],
  number: index + 1,
  maps: packed.maps[index],
  notAnalysed: new Set(run.notAnalysed),
}));

const hasLas = (run) => run.metrics.includes("las");
const arcsOf = (run, sentence) => slices(run.arcs, sentence);
const headOf = (run, sentence, word) => run.arcs.heads[sentence.start + word];
const goldHeadOf = (sentence, word) => sentence.treebank.gold.heads[sentence.start + word];
const isCorrect = (run, sentence, word) =>
  headOf(run, sentence, word) === goldHeadOf(sentence, word);

const verdictOf = (run, sentence, word) => run.arcs.verdicts[sentence.start + word];
const relationOf = (sentence, word) => sentence.treebank.gold.labels[sentence.start + word];

/** An address names a sentence by its key, or by an id that it shares with later ones. */
const sentenceNamed = (run, name) =>
  run.sentences.find(({ key }) => key === name) ?? run.sentences.find(({ id }) => id === name);

/** The words, from 0, for which `test` holds. */
function wordsWhere(sentence, test) {
  const words = [];
  for (let word = 0; word < sentence.size; word++) if (test(word)) words.push(word);
  return words;
}

const scoreOf = (run, sentence) =>
  wordsWhere(sentence, (word) => isCorrect(run, sentence, word)).length / sentence.size;

const labelledScoreOf = (run, sentence) =>
  wordsWhere(sentence, (word) => verdictOf(run, sentence, word) === "correct").length /
  sentence.size;

/** A sentence's heat map as indices into the shades, row after row. */
async function shadesOf(run, sentence) {
  const chunk = Math.floor(sentence.index / packed.mapsPerChunk);
  if (typeof run.maps[chunk] === "string") run.maps[chunk] = unpack(run.maps[chunk]).arrayBuffer();
  const before = run.sentences.slice(chunk * packed.mapsPerChunk, sentence.index);
  const start = before.reduce((cells, { size }) => cells + size ** 2, 0);
  return new Uint8Array(await run.maps[chunk], start, sentence.size ** 2);
}
