// The sentence that is open: its text and pictures, where the page scrolls for it, and its keys.

const ABREAST = { least: 760, gap: 16 }; // the room in which two pictures stand side by side
const opened = { row: null, position: -1, shown: "" };

function showToolbar(sentence, state) {
  const place = [opened.position + 1, list.rows.length].map((n) => n.toLocaleString("en"));
  byId("title").textContent = sentence.key;
  byId("position").textContent = opened.position < 0 ? "not in this list" : place.join(" of ");
  // A button that is really disabled would drop the focus.
  byId("previous").ariaDisabled = String(opened.position <= 0);
  byId("next").ariaDisabled = String(opened.position >= list.rows.length - 1);
  byId("whole").ariaPressed = String(!state.size);
  byId("enlarged").ariaPressed = String(Boolean(state.size));
}

function runCaption(run, runs, sentence) {
  const letter = letterOf(run, runs);
  const level = html("abbr", { title: run.supervision }, `supervision: ${run.level}`);
  const name = [
    letter && [html("b", { class: "letter" }, letter), " "],
    html("b", { class: "name" }, run.label),
  ];
  return html("div", {}, name, scoresText(run, sentence), " · ", level);
}

/** The heat map stands beside the tree if a word is chosen, or if the tree leaves the room. */
function isAbreast(runs, row, room, half) {
  if (runs.length > 1 || !runs[0].maps.length) return false;
  return (
    row.chosen.length > 0 || fitsOneLine(row.sentence, half) || !linesOf(runs, row.sentence, room)
  );
}

async function showSentence(row, state) {
  const { sentence } = row;
  const runs = shownRuns(state);
  showToolbar(sentence, state);
  byId("text").dir = sentence.rightToLeft ? "rtl" : "ltr";
  byId("text").replaceChildren(...markedText(row));
  const caution = (run, text) =>
    html("p", { class: "caution" }, [letterOf(run, runs), text].filter(Boolean).join(": "));
  byId("cautions").replaceChildren(
    ...runs.flatMap((run) => run.cautions.map((text) => caution(run, text))),
  );
  byId("sentence").classList.toggle("unlabelled", !runs.some((run) => run.arcs.labels));
  if (byId("pictures").contains(document.activeElement))
    byId("title").focus({ preventScroll: true });

  const mapped = runs.filter((run) => run.maps.length);
  const room = byId("pictures").clientWidth;
  const half = (room - ABREAST.gap) / 2;
  const roomy = !state.size && room >= ABREAST.least;
  const abreast = roomy && isAbreast(runs, row, room, half);
  const paired = roomy && mapped.length > 1;
  byId("pictures").classList.toggle("abreast", abreast);
  byId("maps").classList.toggle("abreast", paired);
  const look = (halved) => ({
    room: halved ? half : room,
    large: Boolean(state.size),
    choice: choiceText(state),
  });
  const captions = runs.map((run) => runCaption(run, runs, sentence));
  byId("trees").replaceChildren(treeFigure(runs, row, look(abreast), captions));

  const shades = await Promise.all(mapped.map((run) => shadesOf(run, sentence)));
  if (opened.row !== row) return;
  const map = (run, at) =>
    mapFigure(run, row, look(abreast || paired), letterOf(run, runs), shades[at]);
  byId("maps").replaceChildren(...mapped.map(map));
}

/**
 * Scroll so that the sentence starts in view, and its first chosen word is in view: in the tree,
 * and in a heat map beside it. If that takes any scrolling, the toolbar ends up at the top of the
 * window, where Next then stays.
 */
function revealSentence(isAskedFor) {
  const card = byId("sentence");
  const toCard = () => scrollBy(0, card.getBoundingClientRect().top);
  const stacked = card.offsetLeft <= byId("list").offsetLeft;
  if (stacked && !isAskedFor) return;
  const within = byId("pictures").matches(".abreast") ? card : byId("trees");
  const parts = [...within.querySelectorAll(`.marked[data-word="${opened.row.chosen[0] + 1}"]`)];
  const lowest =
    innerHeight - parseFloat(getComputedStyle(document.documentElement).scrollPaddingBottom);
  const isLow = (part) => part.getBoundingClientRect().bottom > lowest;
  if (stacked || card.getBoundingClientRect().top < 0 || parts.some(isLow)) toCard();
  const words = parts.filter((part) => part.querySelector(".word")); // last, as they matter most
  for (const part of [...parts, ...words])
    part.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function step(by, gesture) {
  const row = list.rows[opened.position + by];
  if (row) go({ sentence: row.sentence.key }, gesture);
}

on("previous", "click", () => step(-1));
on("next", "click", () => step(1));
on("whole", "click", () => go({ size: "" }));
on("enlarged", "click", () => go({ size: "large" }));
on("rows", "click", (target) => target.closest("[aria-current]") && revealSentence(true));

function panPictures(by) {
  for (const canvas of document.querySelectorAll(".enlarged")) canvas.scrollLeft += 80 * by;
}

const KEYS = {
  n: () => step(1, "stepping"),
  p: () => step(-1, "stepping"),
  "/": () => byId("q").focus(),
  arrowleft: () => panPictures(-1),
  arrowright: () => panPictures(1),
};

document.addEventListener("keydown", (event) => {
  const act = KEYS[event.key?.toLowerCase()];
  const isTaken = event.defaultPrevented || event.target.matches("#q, select");
  if (!act || isTaken || byId("sentences").hidden) return;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act();
});
