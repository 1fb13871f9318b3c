// The same tree turned on its side, for a narrow space or a long sentence: a word on each row,
// gold's arcs on the left and each run's on the right.

const UPRIGHT = { wordSize: 13, row: 20, taggedRow: 27, step: 13, top: 22, squeeze: 2 / 3 };

/** The middle of each row, which is tall enough for all the arc ends at its word. */
function rowCentres(sentence, sides) {
  const least = sides.some(({ tags }) => tags) ? UPRIGHT.taggedRow : UPRIGHT.row;
  let y = UPRIGHT.top;
  const centres = range(0, sentence.size).map((word) => {
    const ends = sides.map(({ heads }) => heads.filter((head) => head === word + 1).length);
    const height = Math.max(least, 4 * Math.max(...ends) + 9);
    y += height;
    return y - height / 2;
  });
  return { centres, bottom: y + 4 };
}

const widestOf = (texts, size) => Math.max(0, ...texts.map((text) => textWidth(text, size)));

// A tree is a row of columns. Each has a width, and paints a word's marks given its own left edge.

function wordColumn(sentence, centres, room, look) {
  const words = sentence.words.map((word) => fitted(word, UPRIGHT.wordSize, room));
  const paint = (left, word) =>
    label(left + 4, centres[word] + 4, words[word], UPRIGHT.wordSize, { anchor: "start", ...look });
  return { width: widestOf(words, UPRIGHT.wordSize) + 15, paint };
}

/** Each word's relation, over its word class. */
function labelColumn(arcs, centres, room) {
  const size = STYLE.labelSize;
  const cut = (texts = []) => texts.map((text) => fitted(text, size, room));
  const [labels, tags] = [cut(arcs.labels), cut(arcs.tags)];
  function paint(left, word) {
    const text = (words, below, fill) =>
      words[word] &&
      label(left + 4, centres[word] + below, words[word], size, { fill, anchor: "start" });
    const fill = styleOf(arcs, word).colour;
    return [text(labels, arcs.tags ? -2 : 4, fill), text(tags, 9, STYLE.muted)];
  }
  const widest = widestOf([...labels, ...tags], size);
  return { width: widest && widest + 10, paint };
}

const levelsOf = (arcs) => Math.max(...arcs.levels) + 2;

function arcColumn(arcs, centres, step) {
  const { side } = arcs;
  const width = step * levelsOf(arcs) + 4;
  const baseAt = (left) => (side < 0 ? left + width : left);
  function paint(left, word) {
    const [base, head, style] = [baseAt(left), arcs.heads[word], styleOf(arcs, word)];
    const x = base + side * step * ((arcs.levels[word] || levelsOf(arcs) - 1) + 0.6);
    const tip = centres[word] + UPRIGHT.squeeze * arcs.tips[word];
    const tail = centres[head - 1] + UPRIGHT.squeeze * arcs.tails[word];
    const fromHead = head ? [`${base},${tail}`, `${x},${tail}`] : [];
    const back = base + side * STYLE.arrow;
    return [
      stroke([...fromHead, `${x},${tip}`, `${base},${tip}`], style),
      polygon(
        [`${base - side * 2},${tip}`, `${back},${tip - 3}`, `${back},${tip + 3}`],
        style.colour,
      ),
      !head && svg("circle", { cx: x, cy: tip, r: 3, fill: style.colour }),
    ];
  }
  const title = (left) =>
    runTitle(baseAt(left), 13, arcs.name || "run", side < 0 ? "end" : "start");
  return { width, paint, title };
}

/** Where there is room, a second run gets the words again, in grey. Stripes lead the eye to it. */
function uprightTree(runs, sentence, room, notes) {
  const sides = sidesOf(runs, sentence);
  const { centres, bottom } = rowCentres(sentence, sides);
  const share = room / (1 + sides.filter(({ labels }) => labels).length);
  const words = (look) => wordColumn(sentence, centres, Math.min(0.6 * share, 132), look);
  const labels = sides.map((arcs) => labelColumn(arcs, centres, 0.5 * share));
  const again = runs.length > 1 && room >= 600 ? [words({ fill: STYLE.muted })] : [];
  const texts = [
    [labels[0], words({ class: "word" }), labels[1]],
    [...again, ...labels.slice(2)],
  ];

  const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
  const spare = room - total(texts.flat().map(({ width }) => width)) - 4 * sides.length - 2;
  const step = Math.min(UPRIGHT.step, spare / total(sides.map(levelsOf)));
  const columns = sides.flatMap((arcs, at) => [
    arcColumn(arcs, centres, step),
    ...(texts[at] ?? []),
  ]);

  let width = 0;
  const marks = columns
    .filter((column) => column.width)
    .map((column) => {
      const left = width;
      width += column.width;
      return [
        column.title?.(left),
        centres.map((_, word) => ofWord(word, column.paint(left, word))),
      ];
    });
  const striped = runs.length > 1 ? centres.filter((_, word) => word % 2) : [];
  const stripe = (y) => svg("rect", { y: y - 10, width, height: 20, fill: "#f2f4f7" });
  return picture("tree upright", width, bottom, [striped.map(stripe), marks], notes);
}
