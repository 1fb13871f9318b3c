// Paints a heat map: a row for each dependent, a column for each head.

const LEAST_ROW = 12; // pixels that a legible label needs
const LARGEST_CELL = 24;

function frame(x, y, across, down) {
  const [dx, dy] = [Math.max(across / 2 - 1, 2), down / 2 - 1];
  const corners = [
    [x - dx, y - dy],
    [x + dx, y - dy],
    [x + dx, y + dy],
    [x - dx, y + dy],
  ];
  return stroke([...corners, corners[0]], { colour: STYLE.ink });
}

function diamond(x, y, across, down) {
  const [dx, dy] = [Math.max(0.31 * across, 2), 0.31 * down];
  return polygon(
    [
      [x - dx, y],
      [x, y - dy],
      [x + dx, y],
      [x, y + dy],
    ],
    STYLE.map.induced,
  );
}

function mapNotes(run) {
  const sample = (mark) => (x, y) => mark(x + 12, y, STYLE.map.cell, STYLE.map.cell);
  return [
    ["gold", sample(frame)],
    [run.label, sample(diamond)],
    [run.supervision],
    [STYLE.map.key],
  ];
}

/**
 * With `room`, columns narrow until the map fits. Rows stay tall enough for their labels, and
 * columns too narrow for one each are labelled at intervals.
 */
function heatMap(run, sentence, shades, { room = Infinity, notes } = {}) {
  const { size: count, rightToLeft } = sentence;
  const { size } = STYLE.map;
  const words = sentence.words.map((word) => fitted(word, size, 0.22 * room));
  const widest = Math.ceil(Math.max(...words.map((word) => textWidth(word, size))));
  const [left, top, overhang] = [widest + 12, 0.87 * widest + 16, widest / 2 + 4];
  const across =
    room < Infinity ? Math.min((room - left - overhang - 1) / count, LARGEST_CELL) : STYLE.map.cell;
  const down = Math.max(across, LEAST_ROW);
  const width = left + across * count + overhang;
  const mirrored = (x) => (rightToLeft ? Math.ceil(width) - x : x);
  const x = (column) => mirrored(left + across * (column + 0.5));
  const y = (row) => top + down * (row + 0.5);

  const cells = new Map(); // a path for each colour, in which each cell is one short, wide stroke
  shades.forEach((shade, at) => {
    const [row, column] = [Math.floor(at / count), at % count];
    const colour = row === column ? STYLE.map.diagonal : STYLE.map.shades[shade];
    cells.set(colour, `${cells.get(colour) ?? ""}M${x(column) - across / 2},${y(row)}h${across}`);
  });
  const paint = ([colour, d]) => svg("path", { d, stroke: colour, "stroke-width": down });
  const grid = svg("g", { class: "cells", "shape-rendering": "crispEdges" }, [...cells].map(paint));

  const [towards, away] = rightToLeft ? ["end", "start"] : ["start", "end"];
  const interval = Math.ceil(LEAST_ROW / across);
  const band = {
    class: "band", // around a row, and unseen until its word is marked
    x: Math.min(x(0), x(count - 1)) - across / 2,
    width: across * count,
    height: down,
    fill: "none",
    "stroke-width": 1,
  };
  const marks = words.map((text, word) => {
    const column = (head) => x((head || word + 1) - 1); // a root is marked on the diagonal
    const at = [x(word) + (rightToLeft ? -2 : 2), top - 5];
    const slanted = {
      anchor: towards,
      class: "column",
      transform: `rotate(${rightToLeft ? 60 : -60} ${at})`,
    };
    return [
      word % interval === 0 && label(...at, text, size, slanted),
      ofWord(
        word,
        label(mirrored(left - 5), y(word) + 4, text, size, { anchor: away, class: "word" }),
        svg("rect", { ...band, y: y(word) - down / 2 }),
        frame(column(sentence.gold.heads[word]), y(word), across, down),
        diamond(column(headOf(run, sentence, word)), y(word), across, down),
      ),
    ];
  });
  const map = picture("heatmap", width, top + down * count + 8, [grid, marks], notes);
  map.cellAt = (point) => ({
    row: Math.floor((point.y - top) / down),
    column: Math.floor((mirrored(point.x) - left) / across),
  });
  map.cellBox = (row, column) => ({
    x: x(column) - across / 2,
    y: y(row) - down / 2,
    width: across,
    height: down,
  });
  return map;
}
