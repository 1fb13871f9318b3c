// A tree or heat map in its frame: a caption, a download button, and a line on what is pointed at.

const ENLARGEMENT = { tree: 1.25, heatmap: 1.5 };

function download(drawing, name) {
  const file = new Blob([new XMLSerializer().serializeToString(drawing)], {
    type: "image/svg+xml",
  });
  const link = html("a", { href: URL.createObjectURL(file), download: `${name}.svg` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function enlarged(drawing, factor) {
  for (const side of ["width", "height"])
    drawing.setAttribute(side, factor * drawing.getAttribute(side));
  return drawing;
}

function markWords(drawing, words, name) {
  for (const part of drawing.querySelectorAll("[data-word]")) {
    part.classList.toggle(name, words.includes(part.dataset.word - 1));
  }
}

/** The canvas is new each time, so it starts at the first word: on the right, if the text does. */
function framed({ row, drawing, whole, caption, hint, describe, standalone, name }) {
  const { sentence } = row;
  markWords(drawing, row.chosen, "marked");
  markWords(drawing, row.hits, "hit");
  drawing.classList.toggle("focus", row.chosen.length > 0);
  const dir = sentence.rightToLeft && !drawing.matches(".upright") ? "rtl" : "ltr";
  const canvas = html("div", { class: `canvas ${whole ? "whole" : ""}`, dir }, drawing);
  const readout = html("p", { class: "readout note" }, hint);
  function tell(text) {
    readout.textContent = text || hint;
    readout.classList.toggle("telling", Boolean(text));
    if (!text) markWords(drawing, [], "pointed");
  }
  drawing.onpointermove = drawing.onpointerdown = (event) => tell(describe(event));
  drawing.onpointerleave = ({ pointerType }) => pointerType === "mouse" && tell("");
  const button = html(
    "button",
    { class: "plain", "aria-label": `Download ${name} as SVG` },
    "Download SVG",
  );
  button.addEventListener("click", () => download(standalone(), `${sentence.key}-${name}`));
  const title = html("figcaption", {}, html("span", {}, caption), button);
  return html("figure", { class: "picture" }, title, canvas, readout);
}

/** `room` is the width to fit the picture in, or null to enlarge it. */
function treeFigure(run, row, room, title) {
  const { sentence } = row;
  const drawing = room
    ? wholeTree(run, sentence, room)
    : enlarged(flatTree(run, sentence), ENLARGEMENT.tree);
  const headName = (head) => (head ? quoted(sentence.words[head - 1]) : "the root");
  function describe({ target }) {
    const word = target.closest("[data-word]")?.dataset.word - 1;
    markWords(drawing, [word], "pointed");
    if (isNaN(word)) return "";
    const [gold, induced] = [sentence.gold.heads[word], headOf(run, sentence, word)].map(headName);
    const verdict = verdictOf(run, sentence, word);
    return `${headName(word + 1)} is ${sentence.relations[word]} of ${gold}. The run chose ${induced}: ${verdict}.`;
  }
  const places = drawing.matches(".upright")
    ? "Gold is on the left, and the run on the right. A dot marks the root."
    : "Gold is above, and the run below.";
  return framed({
    row,
    drawing,
    describe,
    whole: Boolean(room),
    caption: [title, ` · UAS ${percent(scoreOf(run, sentence))}`],
    hint: `${places} Point at a word for its heads.`,
    standalone: () => flatTree(run, sentence, treeNotes(run)),
    name: "tree",
  });
}

function mapFigure(run, row, room, title, shades) {
  const { sentence } = row;
  const drawing = heatMap(run, sentence, shades, room ? { room } : {});
  function describe({ clientX, clientY }) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
    const { row: dependent, column: head } = drawing.cellAt(point);
    if (!(dependent in sentence.words && head in sentence.words) || dependent === head) return "";
    const strength = Math.round(
      (100 * shades[dependent * sentence.size + head]) / (STYLE.map.shades.length - 1),
    );
    const [from, to] = [head, dependent].map((word) => quoted(sentence.words[word]));
    return `The impact of ${from} on ${to} is about ${strength}% of the largest in that row.`;
  }
  const symbols = [
    "□ is gold and ",
    html("span", { style: `color: ${STYLE.map.induced}` }, "◆"),
    " the run.",
  ];
  return framed({
    row,
    describe,
    drawing: room ? drawing : enlarged(drawing, ENLARGEMENT.heatmap),
    whole: Boolean(room),
    caption: [title, " · Rows are dependents and columns heads; darker is more impact. ", symbols],
    hint: "A root is marked on the diagonal. Point at a cell for its words.",
    standalone: () => heatMap(run, sentence, shades, { notes: mapNotes(run) }),
    name: "heatmap",
  });
}
