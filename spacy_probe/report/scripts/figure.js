// The frame of a picture: its caption, its downloads, and a line on what is pointed at.

const COLUMN = 400; // pixels that a column of a paper shows with labels of 6 points
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function download(drawing, name) {
  const file = new Blob([new XMLSerializer().serializeToString(drawing)], {
    type: "image/svg+xml",
  });
  const link = html("a", { href: URL.createObjectURL(file), download: `${name}.svg` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function fileName(runs, sentence, kind) {
  const name = (run) =>
    `${RUNS.length > 1 ? run.number : ""} ${[...run.label].slice(0, 48).join("")}`;
  return [sentence.key, kind, ...runs.map(name)]
    .join(" ")
    .match(/[\p{L}\p{M}\p{N}_]+/gu)
    .join("-");
}

/** The picture as it is laid out on the screen and, if that is wider, as it fits a column. */
function downloadButtons({ kind, runs, row, room, paint, notes }, isWide) {
  function button(text, name, width, suffix) {
    const node = html("button", { class: "plain", "aria-label": name }, text);
    const file = fileName(runs, row.sentence, kind) + suffix;
    node.onclick = () => download(emphasised(paint(width, notes(width)), row), file);
    return node;
  }
  return [
    button("Download SVG", `Download ${kind} as SVG`, room, ""),
    isWide && button("For one column", `Download ${kind} for one column`, COLUMN, "-column"),
  ];
}

/**
 * The line that describes a place of a drawing: the one under the pointer or, while the line has
 * the focus, the one that the arrow keys lead to. A place has a `word`, which lights up in every
 * picture of the sentence.
 */
function readout(drawing, { hint, first, placeAt, moved, describe, outline }) {
  const keys = " Or Tab to this line, and use the arrow keys.";
  const line = html("p", { class: "readout note", tabindex: 0, role: "status" }, hint + keys);
  function tell(place) {
    line.textContent = place ? describe(place) : hint + keys;
    line.classList.toggle("telling", Boolean(place));
    for (const part of line.closest(".card").querySelectorAll("[data-word]"))
      part.classList.toggle("pointed", part.dataset.word - 1 === place?.word);
    return outline(place);
  }
  let cursor = first;
  const follow = () => tell(cursor).scrollIntoView({ block: "nearest", inline: "nearest" });
  drawing.onpointermove = drawing.onpointerdown = (event) => tell(placeAt(event));
  drawing.onpointerleave = ({ pointerType }) => pointerType === "mouse" && tell(null);
  line.onfocus = follow;
  line.onblur = () => line.isConnected && tell(null);
  line.onkeydown = (event) => {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    cursor = moved(cursor, ...ARROWS[event.key]);
    follow();
  };
  return line;
}

/**
 * `paint(room, notes)` draws the picture, and `places(drawing)` tells `readout` what is in it.
 * The canvas is new each time, so it starts at the first word: on the right, if the text does.
 */
function framed(figure) {
  const { row, room, enlargement, paint, caption, places } = figure;
  const drawing = emphasised(paint(enlargement ? Infinity : room), row);
  const isWide = Math.min(drawing.getAttribute("width"), room) > COLUMN / LEAST_SCALE;
  for (const side of enlargement ? ["width", "height"] : [])
    drawing.setAttribute(side, enlargement * drawing.getAttribute(side));
  const dir = row.sentence.rightToLeft && !drawing.matches(".upright") ? "rtl" : "ltr";
  const buttons = html("span", { class: "downloads" }, downloadButtons(figure, isWide));
  return html(
    "figure",
    { class: "picture" },
    html("figcaption", {}, html("div", {}, caption), buttons),
    html("div", { class: `canvas ${enlargement ? "enlarged" : "whole"}`, dir }, drawing),
    readout(drawing, places(drawing)),
  );
}
