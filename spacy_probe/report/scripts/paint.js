// The marks that pictures are made of. They are those of drawing/scene.py.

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

/** `notes` are lines of text under the marks, each with a function that paints its symbol. */
function picture(kind, width, height, marks, notes = []) {
  const { margin, noteSize, muted } = STYLE;
  const key = notes.map(([text, symbol], line) => {
    const [x, y] = [margin + (symbol ? 30 : 0), height + 17 * line + 8];
    width = Math.max(width, x + textWidth(text, noteSize) + margin);
    return [symbol?.(margin, y - 4), label(x, y, text, noteSize, { fill: muted, anchor: "start" })];
  });
  [width, height] = [width, height + (notes.length ? 17 * notes.length + 8 : 0)].map(Math.ceil);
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
