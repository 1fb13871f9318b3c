// The marks that pictures are made of. They are those of drawing/scene.py.

const LEAST_NOTE_ROOM = 380;
const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size) {
  ruler.font = `${size}px ${STYLE.fonts}`;
  return ruler.measureText(text).width;
}

function shortened(text, longest) {
  const characters = [...text];
  return characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : text;
}

/** A word cut short if need be, so that it takes no more than `room` pixels. */
function fitted(text, size, room) {
  let longest = STYLE.map.longest;
  while (longest > 2 && textWidth(shortened(text, longest), size) > room) longest--;
  return shortened(text, longest);
}

function label(x, y, text, size, { fill = STYLE.ink, anchor = "middle", ...more } = {}) {
  return svg("text", { x, y, "font-size": size, fill, "text-anchor": anchor, ...more }, text);
}

const outline = (points) => `M${points.join(" ")}`;

function stroke(points, { colour, dashes = [] }) {
  const dashed = dashes.join(" ") || undefined;
  return svg("path", {
    d: outline(points),
    fill: "none",
    stroke: colour,
    "stroke-dasharray": dashed,
  });
}

const rule = (x, y, length, style) => stroke([`${x},${y}`, `${x + length},${y}`], style);

const polygon = (points, colour) => svg("path", { d: `${outline(points)}Z`, fill: colour });

/** The marks that belong to one word (from 0), which light up together. */
const ofWord = (word, ...marks) => svg("g", { "data-word": word + 1 }, marks);

function wrappedText(text, size, room) {
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length && textWidth(`${lines.at(-1)} ${word}`, size) <= room)
      lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

/** `notes` are paragraphs under the marks, each with a function that paints its symbol. */
function picture(kind, width, height, marks, notes = []) {
  const { margin, noteSize, noteStep, muted } = STYLE;
  const room = Math.max(width, LEAST_NOTE_ROOM);
  const key = [];
  for (const [text, symbol] of notes) {
    const x = margin + (symbol ? 30 : 0);
    key.push(symbol?.(margin, height + 6));
    for (const line of wrappedText(text, noteSize, room - x - margin)) {
      key.push(label(x, height + 10, line, noteSize, { fill: muted, anchor: "start" }));
      width = Math.max(width, x + textWidth(line, noteSize) + margin);
      height += noteStep;
    }
  }
  [width, height] = [width, height + (notes.length ? 8 : 0)].map(Math.ceil);
  const attributes = {
    class: kind,
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    direction: "ltr",
    "font-family": STYLE.fonts,
    "stroke-width": STYLE.lineWidth,
    "stroke-linejoin": "round",
  };
  return svg("svg", attributes, svg("rect", { width, height, fill: "#fff" }), marks, key);
}

/** Bring out a row's chosen words and search hits, in attributes that a download keeps. */
function emphasised(drawing, { chosen, hits }) {
  const set = (part, selector, attributes) =>
    part.querySelectorAll(selector).forEach((mark) => filled(mark, attributes));
  for (const part of drawing.querySelectorAll("[data-word]")) {
    const word = part.dataset.word - 1;
    if (chosen.includes(word)) {
      part.classList.add("marked");
      set(part, "text", { "font-weight": 700 });
      set(part, ".tree path", { "stroke-width": 2.6 });
      set(part, ".band", { stroke: STYLE.ink });
    } else if (chosen.length) {
      set(part, "path, circle", { opacity: 0.4 });
      set(part, "text:not(.word)", { opacity: 0.65 });
    }
    if (hits.includes(word)) {
      part.classList.add("hit");
      set(part, ".word", { stroke: "#ffe9a3", "stroke-width": 9, "paint-order": "stroke" });
    }
  }
  return drawing;
}
