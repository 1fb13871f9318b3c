// The address holds the whole state. Controls only change it; views.js makes the page follow it.

const DEFAULTS = {
  view: "summary",
  run: "1", // counted from 1
  against: "", // the run that it is compared with
  dep: "", // a word's gold relation
  h_u: "", // that of its gold head
  h_b: "", // that of its induced head
  errors: "",
  shifts: "", // errors, within the sentences that the shift tables count
  differ: "",
  q: "",
  order: "",
  sentence: "",
  size: "",
};
const NO_FILTER = { dep: "", h_u: "", h_b: "", errors: "", shifts: "", differ: "", q: "" };

/** Whatever the address names that the report lacks falls back to its default. */
function currentState() {
  const given = new URLSearchParams(location.hash.slice(1));
  const state = {};
  for (const [key, value] of Object.entries(DEFAULTS)) state[key] = given.get(key) ?? value;
  if (!byId(state.view)?.classList.contains("view")) state.view = DEFAULTS.view;
  const run = RUNS[state.run - 1] ?? RUNS[0];
  state.run = String(run.number);
  if (!run.rivals.map(String).includes(state.against)) state.against = state.differ = "";
  if (!ordersFor(state).includes(state.order)) state.order = "";
  return state;
}

function addressOf(state) {
  const changed = Object.entries(state).filter(([key, value]) => value !== DEFAULTS[key]);
  return `#${new URLSearchParams(changed)}`;
}

/** Changes in a row of one `gesture`, such as typing, are one step for the Back button. */
function go(changes, gesture = null) {
  const address = addressOf({ ...currentState(), ...changes });
  if (address === addressOf(currentState())) return;
  const continues = gesture && history.state?.gesture === gesture;
  history[continues ? "replaceState" : "pushState"]({ gesture }, "", address);
  showState();
}
