// The same tree turned on its side for a narrow screen: a word on each row, gold's arcs on the
// left and the run's on the right.

const UPRIGHT = { wordSize: 13, row: 20, step: 13, top: 22, widest: 440, squeeze: 2 / 3 };

/** The middle of each row, which is tall enough for all the arc ends at its word. */
function rowCentres(sentence, sides) {
  let y = UPRIGHT.top;
  const centres = range(0, sentence.size).map((word) => {
    const reach = Math.max(
      ...sides.map(({ heads }) => heads.filter((head) => head === word + 1).length),
    );
    const height = Math.max(UPRIGHT.row, 4 * reach + 9);
    y += height;
    return y - height / 2;
  });
  return { centres, bottom: y + 4 };
}

function uprightTree(run, sentence, room) {
  const { labelSize, muted } = STYLE;
  const sides = sidesOf(run, sentence);
  const { centres, bottom } = rowCentres(sentence, sides);
  const widest = (texts, size) => Math.max(...texts.map((text) => textWidth(text, size)));
  const words = sentence.words.map((word) => fitted(word, UPRIGHT.wordSize, 0.3 * room));
  const relations = sentence.relations.map((relation) => fitted(relation, labelSize, 0.2 * room));
  const [relationWidth, wordWidth] = [
    widest(relations, labelSize) + 10,
    widest(words, UPRIGHT.wordSize) + 12,
  ];

  const levels = sides.map((arcs) => Math.max(...arcs.levels) + 2);
  const spare = room - relationWidth - wordWidth - 8;
  const step = Math.min(UPRIGHT.step, spare / (levels[0] + levels[1]));
  const left = Math.max(4 + step * levels[0], 4);
  const right = left + relationWidth + wordWidth;

  const marks = words.map((text, word) =>
    ofWord(
      word,
      label(left + 6, centres[word] + 4, relations[word], labelSize, {
        fill: muted,
        anchor: "start",
      }),
      label(left + relationWidth + 4, centres[word] + 4, text, UPRIGHT.wordSize, {
        anchor: "start",
        class: "word",
      }),
    ),
  );
  sides.forEach((arcs, at) => {
    const [base, { side }] = [[left, right][at], arcs];
    const title = { fill: muted, anchor: side < 0 ? "end" : "start", "font-weight": 700 };
    marks.push(label(base, 12, side < 0 ? "gold" : "run", labelSize, title));
    arcs.heads.forEach((head, word) => {
      const style = arcs.styleOf(word);
      const x = base + side * step * ((arcs.levels[word] || levels[at] - 1) + 0.6);
      const tip = centres[word] + UPRIGHT.squeeze * arcs.tips[word];
      const tail = centres[head - 1] + UPRIGHT.squeeze * arcs.tails[word];
      const points = [
        ...(head
          ? [
              [base, tail],
              [x, tail],
            ]
          : []),
        [x, tip],
        [base, tip],
      ];
      const back = base + side * STYLE.arrow;
      const arrow = polygon(
        [
          [base - side * 2, tip],
          [back, tip - 3],
          [back, tip + 3],
        ],
        style.colour,
      );
      const root = !head && svg("circle", { cx: x, cy: tip, r: 3, fill: style.colour });
      marks.push(ofWord(word, stroke(points, style), arrow, root));
    });
  });
  return picture(
    "tree upright",
    Math.min(room, right + Math.max(step * levels[1] + 4, 24)),
    bottom,
    marks,
  );
}
