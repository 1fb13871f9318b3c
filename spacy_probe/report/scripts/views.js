// Makes the page show what the address says.

const whereLeft = new Map(); // for each view: the scroll position and the focus that it last had
let shownView = null;

async function showState() {
  const state = currentState();
  const [run] = runsOf(state);
  const arriving = state.view !== shownView;
  if (arriving && shownView) whereLeft.set(shownView, [scrollY, document.activeElement]);

  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== state.view;
  for (const part of document.querySelectorAll("[data-run]"))
    part.hidden = part.dataset.run !== state.run;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.href = addressOf({ ...state, view: tab.dataset.view });
    tab.ariaCurrent = tab.dataset.view === state.view ? "page" : null;
  }
  byId("run").value = state.run;
  byId("replaced").textContent = replacedText(state);
  restoreSorting();
  recordSorting();
  if (state.view === "summary") showExample(run);
  if (state.view === "compare") showComparison(run, state);
  if (arriving && (shownView || state.view === "sentences")) arriveAt(state.view);
  if (arriving) [shownView, opened.shown] = [state.view, ""];
  if (state.view === "sentences") await showSentences(state);
}

/** Focus moves with the view: back to the link that left it, or else to its heading. */
function arriveAt(name) {
  const [y, focused] = whereLeft.get(name) ?? [];
  const returning =
    byId(name).contains(focused) && focused.checkVisibility() && name !== "sentences";
  const heading = [...byId(name).querySelectorAll("h1")].find((title) => title.checkVisibility());
  (returning ? focused : heading).focus({ preventScroll: true });
  scrollTo(0, returning ? y : 0);
}

function showExample(run) {
  const box = document.querySelector(`[data-run="${run.number}"] .example`);
  const sentence = run.sentences[run.example];
  const state = { ...DEFAULTS, view: "sentences", run: String(run.number), sentence: sentence.key };
  const link = html("a", { href: addressOf(state) }, sentence.key);
  const [look, caption] = [{ room: box.clientWidth }, [link, scoresText(run, sentence)]];
  box.replaceChildren(treeFigure([run], rowOf(sentence, state), look, caption));
  box.parentElement.classList.toggle("unlabelled", !run.arcs.labels);
}

function showComparison(run, state) {
  const rival = state.against || String(run.rivals[0]);
  setOptions(byId("rival"), rivalOptions(run), rival);
  byId("rival-choice").hidden = run.rivals.length < 2;
  byId("no-rival").hidden = run.rivals.length > 0;
  const wanted = [run.number, rival].sort((a, b) => a - b).join(" ");
  for (const pair of document.querySelectorAll("[data-pair]"))
    pair.hidden = pair.dataset.pair !== wanted;
}

// Another run keeps the open sentence if it has it, and choosing the rival swaps the two.
on("run", "change", ({ value }) => {
  const { view, run, against, sentence } = currentState();
  const open = (view === "sentences" && opened.row?.sentence.key) || sentence;
  const kept = sentenceNamed(RUNS[value - 1], open) ? open : "";
  go({ run: value, against: against === value ? run : against, sentence: kept });
});
on("rival", "change", ({ value }) => go({ against: value }));

let shownWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== shownWidth) showState();
  shownWidth = innerWidth;
});
addEventListener("hashchange", showState);
history.scrollRestoration = "manual";
addEventListener("pagehide", rememberPlace);
const start = () => showState().then(returnToPlace);
addEventListener("pageshow", start); // after the browser has restored any controls of its own
start();
