// Paints a tree where drawing/layout.py placed it: gold above the words, each run's arcs below.

const LEAST_SCALE = 0.86; // at which an arc's label is still 9 px high
const MOST_LINES = 3;
const HINT_ROOM = 62; // beside a wrapped line, for the word at an arc's far end

const startOf = (sentence, word) => sentence.centres[word] - sentence.halves[word];
const endOf = (sentence, word) => sentence.centres[word] + sentence.halves[word];

const lengthOf = (sentence) => endOf(sentence, sentence.size - 1) + 2 * STYLE.margin;
const styleOf = (arcs, word) => STYLE.arcs[arcs.verdicts[word]];

/** Gold's arcs and each run's, with their side of the words. Gold has tags only if a run has. */
function sidesOf(runs, sentence) {
  const tags = runs.some((run) => run.arcs.tags) ? sentence.gold.tags : undefined;
  return [
    { ...sentence.gold, tags, side: -1, name: "gold" },
    ...runs.map((run) => ({ ...arcsOf(run, sentence), side: 1, name: letterOf(run, runs) })),
  ];
}

const fitsOneLine = (sentence, room) => lengthOf(sentence) * LEAST_SCALE <= room;

/** The lines on which a tree is legible in `room` pixels, or null if it must stand upright. */
function linesOf(runs, sentence, room) {
  if (fitsOneLine(sentence, room)) return [[0, sentence.size - 1]];
  if (room < 600 || runs.length > 1) return null;
  const length = endOf(sentence, sentence.size - 1);
  const most = room / LEAST_SCALE - 2 * HINT_ROOM;
  const evenly = length / Math.ceil(length / most) + 2 * Math.max(...sentence.halves);
  const lines = wrapped(sentence, Math.min(most, evenly));
  const fits = ([first, last]) => endOf(sentence, last) - startOf(sentence, first) <= most;
  return lines.length <= MOST_LINES && lines.every(fits) ? lines : null;
}

/** The whole tree in `room` pixels: on one line, on a few, or else upright. */
function wholeTree(runs, sentence, room, notes) {
  const lines = linesOf(runs, sentence, room);
  if (!lines) return uprightTree(runs, sentence, room, notes);
  return paintLines(runs, sentence, lines, notes);
}

/** The first and last word of each line. */
function wrapped(sentence, room) {
  const lines = [[0, 0]];
  for (const word of range(1, sentence.size)) {
    const line = lines.at(-1);
    if (endOf(sentence, word) - startOf(sentence, line[0]) <= room) line[1] = word;
    else lines.push([word, word]);
  }
  return lines;
}

/** A second run gets the words again, in grey, to hang its arcs from. */
function paintLines(runs, sentence, lines, notes) {
  const margin = lines.length > 1 ? HINT_ROOM : STYLE.margin;
  const lengths = lines.map(([first, last]) => endOf(sentence, last) - startOf(sentence, first));
  const width = Math.max(...lengths) + 2 * margin;
  const [gold, ...induced] = sidesOf(runs, sentence);
  const marks = [];
  let y = 16;
  for (const [first, last] of lines) {
    const across = (x) => x - startOf(sentence, first) + margin;
    const line = { first, last, x: (x) => (sentence.rightToLeft ? width - across(x) : across(x)) };
    if (first > 0) marks.push(rule(0, y, width, { colour: "#edf0f3" }));
    let baseline = y + tagRowOf(gold) + heightOf(gold, line) + 38;
    marks.push(paintWords(sentence, line, baseline, { class: "word" }));
    marks.push(paintArcs(sentence, gold, line, baseline - 20));
    for (const arcs of induced) {
      if (arcs !== induced[0])
        marks.push(paintWords(sentence, line, baseline, { fill: STYLE.muted }));
      if (arcs.name) marks.push(runTitle(line.x(-10), baseline + 24, arcs.name, "middle"));
      marks.push(paintArcs(sentence, arcs, line, baseline + 10));
      y = baseline + 28 + tagRowOf(arcs) + heightOf(arcs, line);
      baseline = y + 18;
    }
  }
  return picture("tree", width, y, marks, notes);
}

const runTitle = (x, y, name, anchor) =>
  label(x, y, name, 13, { anchor, class: "side", "font-weight": 700 });

function paintWords(sentence, line, baseline, look) {
  return range(line.first, line.last + 1).map((word) => {
    const x = line.x(sentence.centres[word]);
    return ofWord(word, label(x, baseline, sentence.words[word], STYLE.wordSize, look));
  });
}

const tagRowOf = (arcs) => (arcs.tags ? STYLE.tagRow : 0);
const stepOf = (arcs) => (arcs.labels ? STYLE.labelledStep : STYLE.bareStep);

/** The words whose arcs begin in, end in or pass over a line. */
function arcsOver({ heads }, { first, last }) {
  const ends = (word) => [word, (heads[word] || word + 1) - 1];
  const passes = (word) => Math.min(...ends(word)) <= last && Math.max(...ends(word)) >= first;
  return range(0, heads.length).filter(passes);
}

/** A root's line rises above every arc. */
function heightOf(arcs, line) {
  const levels = arcsOver(arcs, line).map((word) => arcs.levels[word]);
  return stepOf(arcs) * (Math.max(...levels) + (levels.includes(0) ? 1 : 0));
}

/** From the words' `edge` outwards: word classes, then arcs. */
function paintArcs(sentence, arcs, line, edge) {
  const { side } = arcs;
  const base = edge + side * tagRowOf(arcs);
  const isHere = (word) => line.first <= word && word <= line.last;
  const edges = [startOf(sentence, line.first) - 6, endOf(sentence, line.last) + 6].map(line.x);
  const rootHeight = heightOf(arcs, line);

  /** One end of an arc: it drops to its word, or else leaves the line and names that word. */
  function end(word, offset, y) {
    if (isHere(word)) {
      const x = line.x(sentence.centres[word] + offset);
      return {
        x,
        points: [
          [x, y],
          [x, base],
        ],
      };
    }
    const x = edges[word < line.first ? 0 : 1];
    const outwards = x === Math.min(...edges) ? -1 : 1;
    const name = fitted(sentence.words[word], STYLE.labelSize, HINT_ROOM - 12);
    const look = {
      fill: STYLE.muted,
      anchor: outwards < 0 ? "end" : "start",
      "font-style": "italic",
    };
    return {
      x,
      points: [[x, y]],
      hint: label(x + 3 * outwards, y + 3.5, name, STYLE.labelSize, look),
    };
  }

  return arcsOver(arcs, line).map((word) => {
    const [head, style] = [arcs.heads[word], styleOf(arcs, word)];
    const y = base + side * (stepOf(arcs) * arcs.levels[word] || rootHeight);
    const tip = end(word, arcs.tips[word], y);
    const tail = head ? end(head - 1, arcs.tails[word], y) : { x: tip.x, points: [] };
    const back = base + side * STYLE.arrow;
    const arrow = [
      [tip.x, base - side * 2],
      [tip.x - 3, back],
      [tip.x + 3, back],
    ];
    const name = head ? arcs.labels?.[word] : "root";
    const nameAt = [(tip.x + tail.x) / 2, y + (side < 0 ? -4 : 11)];
    const tag = isHere(word) && arcs.tags?.[word];
    const tagAt = [line.x(sentence.centres[word]), edge + 4 + 3 * side];
    return ofWord(
      word,
      stroke([...tail.points.toReversed(), ...tip.points], style),
      tip.hint ?? polygon(arrow, style.colour),
      tail.hint,
      name && label(...nameAt, name, STYLE.labelSize, { fill: style.colour }),
      tag && label(...tagAt, tag, STYLE.labelSize, { fill: STYLE.muted }),
    );
  });
}
