"use strict";
const element = (id) => document.getElementById(id);
const runs = JSON.parse(element("data").textContent);
const PAGE = 200;
let filter = null; // {name, match}: the word columns that a clicked table row stands for
let rows = []; // [{index, marked}]: the sentences listed, and their matching words
let latest = null; // the row whose pictures were asked for last

const currentRun = () => runs[element("run").selectedIndex];

function matchingWords(run) {
  const bySentence = new Map();
  const conditions = Object.entries(filter.match);
  run.words.sentence.forEach((sentence, word) => {
    if (!conditions.every(([column, value]) => run.words[column][word] === value)) return;
    if (!bySentence.has(sentence)) bySentence.set(sentence, []);
    bySentence.get(sentence).push(run.words.id[word]);
  });
  return bySentence;
}

function refresh() {
  const run = currentRun();
  const marked = filter && matchingWords(run);
  const query = element("search").value.trim().toLowerCase();
  const order = Number(element("order").value);
  rows = run.sentences
    .map((sentence, index) => ({ ...sentence, index, marked: marked ? marked.get(index) : [] }))
    .filter((row) => row.marked && `${row.id} ${row.text}`.toLowerCase().includes(query))
    .sort((a, b) => order * (a.uas - b.uas));
  element("count").textContent = `${rows.length} of ${run.sentences.length} sentences`;
  element("clear").hidden = !filter;
  element("clear").textContent = filter ? `${filter.name} ✕` : "";
  element("sentences").replaceChildren();
  element("list").scrollTop = 0;
  listMore();
  show(rows[0], element("sentences").firstChild);
}

function listMore() {
  const body = element("sentences");
  for (const row of rows.slice(body.rows.length, body.rows.length + PAGE)) {
    const line = body.insertRow();
    const link = Object.assign(document.createElement("button"), { className: "link", textContent: row.id });
    line.insertCell().append(link);
    for (const number of [(100 * row.uas).toFixed(1), row.words]) {
      Object.assign(line.insertCell(), { className: "number", textContent: number });
    }
    Object.assign(line.insertCell(), { dir: "auto", textContent: row.text });
    line.addEventListener("click", () => show(row, line));
  }
  element("more").hidden = body.rows.length === rows.length;
}

function unpack(run, chunk) {
  if (typeof run.chunks[chunk] === "string") {
    const bytes = Uint8Array.from(atob(run.chunks[chunk]), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    run.chunks[chunk] = new Response(stream).json();
  }
  return run.chunks[chunk];
}

async function show(row, line) {
  const run = currentRun();
  latest = row;
  document.querySelector(".chosen")?.classList.remove("chosen");
  line?.classList.add("chosen");
  const chunk = row && (await unpack(run, Math.floor(row.index / run.perChunk)));
  if (latest !== row) return;
  const [tree, heatmap] = row ? chunk[row.index % run.perChunk] : ["", ""];
  element("title").textContent = row ? row.id : "No sentence matches.";
  element("tree").innerHTML = tree; // drawn and escaped by spacy_probe.drawing
  element("heatmap").innerHTML = heatmap;
  if (!row) return;
  const drawing = element("tree").firstChild; // it shrinks to fit while legible, then scrolls
  drawing.style.cssText = `max-width: 100%; min-width: ${0.7 * drawing.width.baseVal.value}px; height: auto`;
  if (!row.marked.length) return;
  drawing.classList.add("focus");
  for (const word of row.marked) {
    for (const part of element("pictures").querySelectorAll(`[data-word="${word}"]`)) {
      part.classList.add("marked");
    }
  }
  const [word, whole] = [drawing.querySelector(".marked"), drawing].map((part) => part.getBoundingClientRect());
  element("tree").scrollLeft = word.left - whole.left - element("tree").clientWidth / 2;
}

function choose(name, match) {
  filter = { name, match };
  element("search").value = "";
  refresh();
  element("explorer").scrollIntoView();
}

element("details").addEventListener("click", ({ target }) => {
  const name = target.textContent;
  if (target.dataset.match) choose(name, JSON.parse(target.dataset.match));
  else if (target.closest(".relations text") && currentRun().words.dep.includes(name)) choose(name, { dep: name });
});
element("run").addEventListener("change", () => {
  document.querySelectorAll(".per-run").forEach((part, index) => {
    part.hidden = index !== element("run").selectedIndex;
  });
  refresh();
});
element("clear").addEventListener("click", () => {
  filter = null;
  refresh();
});
element("search").addEventListener("input", refresh);
element("order").addEventListener("change", refresh);
element("more").addEventListener("click", listMore);
element("run").dispatchEvent(new Event("change")); // a reload may restore another choice
