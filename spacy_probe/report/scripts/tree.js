// Paints a tree where drawing/layout.py placed it: gold above the words, the run's arcs below.

const LEAST_SCALE = 0.86; // at which an arc's label is still 9 px high
const MOST_LINES = 3;
const HINT_ROOM = 62; // beside a wrapped line, for the word at an arc's far end

const startOf = (sentence, word) => sentence.centres[word] - sentence.halves[word];
const endOf = (sentence, word) => sentence.centres[word] + sentence.halves[word];

/** Gold's arcs and the run's, each with its side of the words and the style of each arc. */
function sidesOf(run, sentence) {
  return [
    { ...sentence.gold, side: -1, labels: sentence.relations, styleOf: () => STYLE.arcs.plain },
    {
      ...arcsOf(run, sentence),
      side: 1,
      styleOf: (word) => STYLE.arcs[verdictOf(run, sentence, word)],
    },
  ];
}

/** The whole tree, legible in `room` pixels: on one line, on a few, or else upright. */
function wholeTree(run, sentence, room) {
  const length = endOf(sentence, sentence.size - 1);
  if ((length + 2 * STYLE.margin) * LEAST_SCALE <= room) return flatTree(run, sentence);
  const most = room / LEAST_SCALE - 2 * HINT_ROOM;
  const evenly = length / Math.ceil(length / most) + 2 * Math.max(...sentence.halves);
  const lines = wrapped(sentence, Math.min(most, evenly));
  const fits = lines.every(
    ([first, last]) => endOf(sentence, last) - startOf(sentence, first) <= most,
  );
  if (room < 600 || lines.length > MOST_LINES || !fits)
    return uprightTree(run, sentence, Math.min(room, UPRIGHT.widest));
  return paintLines(run, sentence, lines, HINT_ROOM);
}

const flatTree = (run, sentence, notes) =>
  paintLines(run, sentence, [[0, sentence.size - 1]], STYLE.margin, notes);

function treeNotes(run) {
  const sample = (verdict) => (x, y) => rule(x, y, 24, STYLE.arcs[verdict]);
  const verdicts = ["correct", "reversed", "wrong"].map((verdict) => [verdict, sample(verdict)]);
  return [[`above: gold; below: ${run.label}`], ...verdicts];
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

function paintLines(run, sentence, lines, margin, notes) {
  const lengths = lines.map(([first, last]) => endOf(sentence, last) - startOf(sentence, first));
  const width = Math.max(...lengths) + 2 * margin;
  const [gold, induced] = sidesOf(run, sentence);
  const marks = [];
  let y = 16;
  for (const [first, last] of lines) {
    const across = (x) => x - startOf(sentence, first) + margin;
    const line = { first, last, x: (x) => (sentence.rightToLeft ? width - across(x) : across(x)) };
    if (first > 0) marks.push(rule(0, y, width, { colour: "#edf0f3" }));
    const baseline = y + heightOf(gold, line) + 38;
    for (const word of range(first, last + 1)) {
      const x = line.x(sentence.centres[word]);
      marks.push(
        ofWord(word, label(x, baseline, sentence.words[word], STYLE.wordSize, { class: "word" })),
      );
    }
    marks.push(paintArcs(sentence, gold, line, baseline - 20));
    marks.push(paintArcs(sentence, induced, line, baseline + 10));
    y = baseline + 28 + heightOf(induced, line);
  }
  return picture("tree", width, y, marks, notes);
}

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

function paintArcs(sentence, arcs, line, base) {
  const { side } = arcs;
  const edges = [startOf(sentence, line.first) - 6, endOf(sentence, line.last) + 6].map(line.x);
  const rootHeight = heightOf(arcs, line);

  /** One end of an arc: it drops to its word, or else leaves the line and names that word. */
  function end(word, offset, y) {
    if (line.first <= word && word <= line.last) {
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
    const [head, style] = [arcs.heads[word], arcs.styleOf(word)];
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
    return ofWord(
      word,
      stroke([...tail.points.toReversed(), ...tip.points], style),
      tip.hint ?? polygon(arrow, style.colour),
      tail.hint,
      name && label(...nameAt, name, STYLE.labelSize, { fill: style.colour }),
    );
  });
}
