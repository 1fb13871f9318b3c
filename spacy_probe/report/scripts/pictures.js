// What the tree and the heat map of a sentence say: in their captions, readouts and keys.
// `look` has the `room` for the whole picture, whether to show it `large`, and why words are chosen.

const ENLARGEMENT = { tree: 1.25, heatmap: 1.5 };

const clamped = (word, sentence) => Math.max(0, Math.min(word, sentence.size - 1));
const forwards = (sentence) => (sentence.rightToLeft ? -1 : 1);
const firstMarked = (row) => row.chosen[0] ?? row.hits[0] ?? 0;
const choiceNotes = (row, { choice }) =>
  row.chosen.length ? [[`In bold: each word ${choice}.`]] : [];

/** A word's place in gold and in each run, in words. */
function wordText(runs, sentence, word) {
  const wordAt = (head) => quoted(sentence.words[head - 1]);
  const [gold, ...induced] = sidesOf(runs, sentence);
  const tagged = ({ tags }) => (tags ? ` (${tags[word]})` : "");
  const truth = gold.heads[word]
    ? `${gold.labels[word]} of ${wordAt(gold.heads[word])}`
    : "the root";
  const claims = induced.map((arcs) => {
    const head = arcs.heads[word];
    const role = head ? `${arcs.labels?.[word] ?? "a dependent"} of ${wordAt(head)}` : "the root";
    const verdict = STYLE.verdicts[arcs.verdicts[word]];
    return `${arcs.name || "The run"} makes it${tagged(arcs)} ${role}: ${verdict}.`;
  });
  return [`${wordAt(word + 1)}${tagged(gold)} is ${truth}.`, ...claims].join(" ");
}

function treePlaces(runs, row, drawing) {
  const { sentence } = row;
  const whose = runs.length > 1 ? "A and B" : "the run";
  const sides = drawing.matches(".upright")
    ? `Gold is on the left, and ${whose} on the right. A dot marks the root.`
    : `Gold is above, and ${whose} below.`;
  return {
    hint: `${sides} Point at a word for its heads.`,
    first: { word: firstMarked(row) },
    placeAt({ target }) {
      const part = target.closest("[data-word]");
      return part && { word: part.dataset.word - 1 };
    },
    moved: ({ word }, down, right) => ({
      word: clamped(word + down + right * forwards(sentence), sentence),
    }),
    describe: ({ word }) => wordText(runs, sentence, word),
    outline: () => drawing.querySelector(".pointed .word"),
  };
}

function treeNotes(runs, isUpright) {
  const [first, second] = isUpright ? ["left", "right"] : ["above", "below"];
  const lettered = runs.map((run) => [`${letterOf(run, runs)}: ${run.label}. ${run.supervision}`]);
  const labelled = runs.some((run) => run.arcs.labels);
  const sample = (verdict) => (x, y) => rule(x, y, 24, STYLE.arcs[verdict]);
  return [
    ...Object.entries(STYLE.verdicts)
      .filter(([verdict]) => labelled || verdict !== "mislabelled")
      .map(([verdict, name]) => [name, sample(verdict)]),
    [`${first}: gold; ${second}: ${runs.length > 1 ? "A and B" : runs[0].label}`],
    ...(runs.length > 1 ? lettered : [[runs[0].supervision]]),
    ...(labelled ? [[STYLE.starNote]] : []),
  ];
}

function scoresText(run, sentence) {
  const las = hasLas(run) ? ` · LAS ${percent(labelledScoreOf(run, sentence))}` : "";
  return ` · UAS ${percent(scoreOf(run, sentence))}${las}`;
}

function treeFigure(runs, row, look, caption) {
  const { sentence } = row;
  return framed({
    kind: "tree",
    runs,
    row,
    caption,
    room: look.room,
    enlargement: look.large && ENLARGEMENT.tree,
    paint: (room, notes) => wholeTree(runs, sentence, room, notes),
    notes: (room) => [
      ...treeNotes(runs, !linesOf(runs, sentence, room)),
      ...choiceNotes(row, look),
    ],
    places: (drawing) => treePlaces(runs, row, drawing),
  });
}

function mapPlaces(row, shades, drawing) {
  const { sentence } = row;
  const box = drawing.appendChild(svg("rect", { class: "cursor" }));
  return {
    hint: "Rows are dependents and columns heads; darker is more impact. A root is marked on the diagonal. Point at a cell for its words.",
    first: { word: firstMarked(row), head: 0 },
    placeAt({ clientX, clientY }) {
      const point = new DOMPoint(clientX, clientY).matrixTransform(
        drawing.getScreenCTM().inverse(),
      );
      const { row: word, column: head } = drawing.cellAt(point);
      return word in sentence.words && head in sentence.words ? { word, head } : null;
    },
    moved: ({ word, head }, down, right) => ({
      word: clamped(word + down, sentence),
      head: clamped(head + right * forwards(sentence), sentence),
    }),
    describe({ word, head }) {
      const [from, to] = [head, word].map((at) => quoted(sentence.words[at]));
      if (word === head) return `The impact of ${from} on itself is not used.`;
      const strength = shades[word * sentence.size + head] / (STYLE.map.shades.length - 1);
      return `The impact of ${from} on ${to} is about ${Math.round(100 * strength)}% of the largest in that row.`;
    },
    outline: (place) => filled(box, place ? drawing.cellBox(place.word, place.head) : { width: 0 }),
  };
}

function mapFigure(run, row, look, letter, shades) {
  const diamond = html("span", { style: `color: ${STYLE.map.induced}` }, "◆");
  const title = html("b", {}, letter ? `Heat map of ${letter}` : "Heat map");
  return framed({
    kind: "heatmap",
    runs: [run],
    row,
    caption: [title, " · □ gold ", diamond, ` ${letter || "the run"}`],
    room: look.room,
    enlargement: look.large && ENLARGEMENT.heatmap,
    paint: (room, notes) => heatMap(run, row.sentence, shades, { room, notes }),
    notes: () => [...mapNotes(run), ...choiceNotes(row, look)],
    places: (drawing) => mapPlaces(row, shades, drawing),
  });
}
