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
  labels: "", // the right head with a wrong relation
  differ: "",
  q: "",
  order: "",
  sentence: "",
  size: "",
};
const FILTERS = ["dep", "h_u", "h_b", "errors", "shifts", "labels", "differ", "q"];
const NO_FILTER = Object.fromEntries(FILTERS.map((key) => [key, ""]));

function currentState() {
  const given = new URLSearchParams(location.hash.slice(1));
  const valueOf = ([key, fallback]) => [key, given.get(key) ?? fallback];
  return possibleState(Object.fromEntries(Object.entries(DEFAULTS).map(valueOf)));
}

/** Whatever a state names that the report lacks falls back to its default. */
function possibleState(asked) {
  const state = { ...asked };
  if (!byId(state.view)?.classList.contains("view")) state.view = DEFAULTS.view;
  const run = RUNS[state.run - 1] ?? RUNS[0];
  state.run = String(run.number);
  if (!run.rivals.map(String).includes(state.against)) state.against = state.differ = "";
  if (!hasLas(run)) state.labels = "";
  if (!ordersFor(state).includes(state.order)) state.order = "";
  return state;
}

/** Says what `possibleState` had to replace, so that nobody takes one run for another. */
function replacedText(state) {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  const replaced = given.filter(([key, value]) => value && key in DEFAULTS && state[key] !== value);
  const listed = replaced.map(([key, value]) => quoted(`${key}=${value}`)).join(" and ");
  return listed && `The address asks for ${listed}, which this report cannot show.`;
}

function addressOf(state) {
  const changed = Object.entries(state).filter(([key, value]) => value !== DEFAULTS[key]);
  return `#${new URLSearchParams(changed)}`;
}

/** Changes in a row of one `gesture`, such as typing, are one step for the Back button. */
function go(changes, gesture = null) {
  const address = addressOf(possibleState({ ...currentState(), ...changes }));
  if (address === addressOf(currentState())) return;
  const continues = gesture && history.state?.gesture === gesture;
  history[continues ? "replaceState" : "pushState"]({ gesture }, "", address);
  showState();
}
