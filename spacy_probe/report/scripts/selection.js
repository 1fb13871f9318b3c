// Which sentences a state lists, in what order, and how to say so.

// Each order's name, and the number by which it sorts a row, from the smallest.
const ORDERS = {
  "": ["as in the file", () => 0],
  worst: ["lowest score first", (row) => row.score],
  best: ["highest score first", (row) => -row.score],
  short: ["shortest first", (row) => row.sentence.size],
  long: ["longest first", (row) => -row.sentence.size],
};
const COMPARING_ORDERS = {
  differ: ["most different first", (row) => -row.differing],
  gain: ["largest lead first", (row) => row.rivalScore - row.score],
  loss: ["largest deficit first", (row) => row.score - row.rivalScore],
};
const ALL_ORDERS = { ...ORDERS, ...COMPARING_ORDERS };

const ordersFor = (state) => Object.keys(state.against ? ALL_ORDERS : ORDERS);
const runsOf = (state) => [RUNS[state.run - 1], RUNS[state.against - 1]];

/** The runs that are drawn. Two are called A and B, in the same order as on the Compare view. */
const shownRuns = (state) =>
  runsOf(state)
    .filter(Boolean)
    .sort((a, b) => a.number - b.number);
const letterOf = (run, runs) => (runs.length > 1 ? "AB"[runs.indexOf(run)] : "");
const ownLetter = (state) => letterOf(RUNS[state.run - 1], shownRuns(state));

function orderName(order, state) {
  const [name] = ALL_ORDERS[order];
  const aboutOneRun = state.against && ["worst", "best", "gain", "loss"].includes(order);
  return aboutOneRun ? `${ownLetter(state)}'s ${name}` : name;
}

/** The tests that a word must pass, each with its description. */
function conditionsOf(state) {
  const [run, rival] = runsOf(state);
  const relationAt = (sentence, head) => (head ? relationOf(sentence, head - 1) : "root");
  const inRun = rival ? ` in ${ownLetter(state)}` : "";
  return [
    state.dep && [
      `whose gold relation is ${state.dep}`,
      (s, word) => relationOf(s, word) === state.dep,
    ],
    state.h_u && [
      `whose gold head has the relation ${state.h_u}`,
      (s, word) => relationAt(s, goldHeadOf(s, word)) === state.h_u,
    ],
    state.h_b && [
      `whose induced head${inRun} has the relation ${state.h_b}`,
      (s, word) => relationAt(s, headOf(run, s, word)) === state.h_b,
    ],
    (state.errors || state.shifts) && [
      `that got a wrong head${inRun}`,
      (s, word) => !isCorrect(run, s, word) && !(state.shifts && run.notAnalysed.has(s.index)),
    ],
    state.labels && [
      `that got the right head with a wrong relation${inRun}`,
      (s, word) => verdictOf(run, s, word) === "mislabelled",
    ],
    state.differ && [
      "that the two runs attach differently",
      (s, word) => headOf(run, s, word) !== headOf(rival, s, word),
    ],
  ].filter(Boolean);
}

/** A sentence as the state sees it. `listed` is whether it passes the filter and the search. */
function rowOf(sentence, state, conditions = conditionsOf(state)) {
  const [run, rival] = runsOf(state);
  const passes = (word) => conditions.every(([, test]) => test(sentence, word));
  const differs = (word) => headOf(run, sentence, word) !== headOf(rival, sentence, word);
  const chosen = conditions.length ? wordsWhere(sentence, passes) : [];
  const hits = searchHits(sentence, state.q);
  return {
    sentence,
    chosen,
    hits: hits ?? [],
    listed: hits !== null && (!conditions.length || chosen.length > 0),
    score: scoreOf(run, sentence),
    rivalScore: rival && scoreOf(rival, sentence),
    differing: rival && wordsWhere(sentence, differs).length,
  };
}

function rowsOf(state) {
  const conditions = conditionsOf(state);
  const [, rank] = ALL_ORDERS[state.order];
  return RUNS[state.run - 1].sentences
    .map((sentence) => rowOf(sentence, state, conditions))
    .filter((row) => row.listed)
    .sort((a, b) => rank(a) - rank(b));
}

const choiceText = (state) =>
  conditionsOf(state)
    .map(([phrase]) => phrase)
    .join(" and ");

function selectionText(state, rows) {
  const all = counted(RUNS[state.run - 1].sentences.length, "sentence");
  const choice = choiceText(state);
  const words = rows.reduce((sum, row) => sum + row.chosen.length, 0);
  const clauses = [
    state.q.trim() && `matching ${quoted(state.q.trim())}`,
    choice && `with a word ${choice} (${counted(words, "such word")}, in bold)`,
  ].filter(Boolean);
  if (!clauses.length) return `All ${all}.`;
  return `${rows.length.toLocaleString("en")} of ${all}: those ${clauses.join(" and ")}.`;
}
