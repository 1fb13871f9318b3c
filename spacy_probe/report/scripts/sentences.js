// The Sentences view: its controls, and which sentence they open.

async function showSentences(state) {
  const [run] = runsOf(state);
  listSentences(state);
  showControls(run, state);
  const sentence = state.sentence ? sentenceNamed(run, state.sentence) : list.rows[0]?.sentence;
  const row = (opened.row = sentence && rowOf(sentence, state));
  opened.position = list.rows.findIndex((listed) => listed.sentence === sentence);
  markOpenRow(opened.position);
  byId("sentence").hidden = !row;
  byId("missing").hidden = Boolean(row) || !state.sentence;
  byId("missing").textContent =
    `This run has no sentence with the id ${quoted(state.sentence)}. Search for it, or choose one from the list.`;
  if (!row) return;
  await showSentence(row, state);

  // The page stays still under someone who is at the controls, or who only resized the window.
  const atControls = document.activeElement.closest("#controls, .run");
  if (opened.row !== row || opened.shown === addressOf(state)) return;
  opened.shown = addressOf(state);
  if (!atControls) revealSentence(Boolean(state.sentence) || isFiltered(state));
}

const isFiltered = (state) => FILTERS.some((key) => state[key]);
const rivalOptions = (run) => run.rivals.map((number) => [String(number), RUNS[number - 1].label]);

function showControls(run, state) {
  const relations = [...new Set([...run.relations, state.dep])].filter(Boolean);
  setOptions(byId("dep"), [["", "any"], ...relations.map((name) => [name, name])], state.dep);
  const orders = ordersFor(state).map((order) => [order, orderName(order, state)]);
  setOptions(byId("order"), orders, state.order);
  setOptions(byId("against"), [["", "gold only"], ...rivalOptions(run)], state.against);
  if (byId("q").value !== state.q) byId("q").value = state.q;
  byId("errors").checked = Boolean(state.errors || state.shifts);
  byId("labels").checked = Boolean(state.labels);
  byId("differ").checked = Boolean(state.differ);
  byId("against-choice").hidden = !run.rivals.length;
  byId("labels-choice").hidden = !hasLas(run);
  byId("differ-choice").hidden = !state.against;
  byId("count").textContent = selectionText(state, list.rows);
  byId("clear").hidden = !isFiltered(state);
}

// A new filter, search or order starts from its first sentence.
const relist = (changes, gesture) => go({ ...changes, sentence: "" }, gesture);
const flag = (box) => (box.checked ? "1" : "");

on("controls", "submit", (_, event) => event.preventDefault());
on("q", "input", (box) => relist({ q: box.value }, "typing"));
on("dep", "change", (select) => relist({ dep: select.value, h_u: "", h_b: "" }));
on("order", "change", (select) => relist({ order: select.value }));
on("errors", "change", (box) => relist({ errors: flag(box), shifts: "", labels: "" }));
on("labels", "change", (box) => relist({ labels: flag(box), errors: "", shifts: "" }));
on("differ", "change", (box) => relist({ differ: flag(box) }));
on("against", "change", (select) =>
  go({ against: select.value, sentence: opened.row?.sentence.key ?? "" }),
);
on("clear", "click", () => {
  relist(NO_FILTER);
  byId("sentences").querySelector("h1").focus();
});
