// The Sentences view: its controls, and the sentence that is open.

const opened = { row: null, position: -1 };

function showSentences(state) {
  const [run] = runsOf(state);
  listSentences(state);
  showControls(run, state);
  const named = run.sentences.find(({ key }) => key === state.sentence);
  opened.row = named ? rowOf(named, state) : list.rows[0];
  opened.position = list.rows.findIndex((row) => row.sentence === opened.row.sentence);
  markOpenRow(opened.position);
  byId("sentence").hidden = !opened.row;
  if (opened.row) showSentence(opened.row, state);
}

const rivalOptions = (run) => run.rivals.map((number) => [String(number), RUNS[number - 1].label]);

function showControls(run, state) {
  const relations = [...new Set([...run.relations, state.dep])].filter(Boolean);
  setOptions(byId("dep"), [["", "any"], ...relations.map((name) => [name, name])], state.dep);
  setOptions(
    byId("order"),
    ordersFor(state).map((order) => [order, ALL_ORDERS[order][0]]),
    state.order,
  );
  setOptions(byId("against"), [["", "gold only"], ...rivalOptions(run)], state.against);
  if (byId("q").value !== state.q) byId("q").value = state.q;
  byId("errors").checked = Boolean(state.errors || state.shifts);
  byId("differ").checked = Boolean(state.differ);
  byId("against-choice").hidden = !run.rivals.length;
  byId("differ-choice").hidden = !state.against;
  byId("count").textContent = selectionText(state, list.rows);
  byId("clear").hidden = !Object.keys(NO_FILTER).some((key) => state[key]);
}

async function showSentence(row, state) {
  const { sentence } = row;
  const place = `${(opened.position + 1).toLocaleString("en")} of ${list.rows.length.toLocaleString("en")}`;
  byId("title").textContent = sentence.key;
  byId("position").textContent = opened.position < 0 ? "not in this list" : place;
  byId("previous").disabled = opened.position <= 0;
  byId("next").disabled = opened.position >= list.rows.length - 1;
  byId("whole").ariaPressed = String(!state.size);
  byId("enlarged").ariaPressed = String(Boolean(state.size));
  byId("text").dir = sentence.rightToLeft ? "rtl" : "ltr";
  byId("text").replaceChildren(...markedText(row));

  const runs = runsOf(state).filter(Boolean);
  const room = state.size ? null : byId("trees").clientWidth;
  const cautions = (run) => run.cautions.map((text) => html("p", { class: "caution" }, text));
  const tree = (run) =>
    html("div", {}, cautions(run), treeFigure(run, row, room, html("b", {}, run.label)));
  byId("trees").replaceChildren(...runs.map(tree));

  const mapped = runs.filter((run) => run.maps.length);
  const shades = await Promise.all(mapped.map((run) => shadesOf(run, sentence)));
  if (opened.row !== row) return;
  const title = (run) => html("b", {}, runs.length > 1 ? `Heat map of ${run.label}` : "Heat map");
  byId("maps").replaceChildren(
    ...mapped.map((run, at) => mapFigure(run, row, room, title(run), shades[at])),
  );
}

function step(by, gesture) {
  const row = list.rows[opened.position + by];
  if (row) go({ sentence: row.sentence.key }, gesture);
}

// A new filter, search or order starts from its first sentence.
const relist = (changes, gesture) => go({ ...changes, sentence: "" }, gesture);
const flag = (box) => (box.checked ? "1" : "");
const on = (id, type, act) => byId(id).addEventListener(type, (event) => act(event.target, event));

on("controls", "submit", (_, event) => event.preventDefault());
on("q", "input", (box) => relist({ q: box.value }, "typing"));
on("dep", "change", (select) => relist({ dep: select.value, h_u: "", h_b: "" }));
on("order", "change", (select) => relist({ order: select.value }));
on("errors", "change", (box) => relist({ errors: flag(box), shifts: "" }));
on("differ", "change", (box) => relist({ differ: flag(box) }));
on("against", "change", (select) =>
  go({ against: select.value, sentence: opened.row?.sentence.key ?? "" }),
);
on("previous", "click", () => step(-1));
on("next", "click", () => step(1));
on("whole", "click", () => go({ size: "" }));
on("enlarged", "click", () => go({ size: "large" }));
on("clear", "click", () => {
  relist(NO_FILTER);
  byId("sentences").querySelector("h1").focus();
});
on("rows", "click", () => {
  const stacked = byId("sentence").offsetLeft <= byId("list").offsetLeft;
  if (stacked || byId("sentence").getBoundingClientRect().top < 0)
    byId("sentence").scrollIntoView();
});

// Arrow keys step through the list, wherever they have no other use.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (
    byId("sentences").hidden ||
    event.altKey ||
    event.ctrlKey ||
    event.metaKey ||
    event.isComposing
  )
    return;
  const sideways = !target.matches("#q, select, .canvas");
  const upAndDown = !target.matches("select, .canvas");
  const by = {
    ArrowLeft: -sideways,
    ArrowRight: +sideways,
    ArrowUp: -upAndDown,
    ArrowDown: +upAndDown,
  }[key];
  if (by) step(by, "stepping");
  else if (key === "/" && target.id !== "q") byId("q").focus();
  else return;
  event.preventDefault();
});
