// The list of sentences. Only a stretch of it is in the page, and only the open row takes a Tab.

const PAGE = 100;
const list = { rows: [], from: 0, to: 0, state: null };

function listItem(row, position) {
  const { sentence } = row;
  const runs = shownRuns(list.state);
  const scores = runs.map(
    (run) => `${letterOf(run, runs) || "UAS"} ${percent(scoreOf(run, sentence))}`,
  );
  const size = list.state.against ? `${row.differing} differ` : counted(sentence.size, "word");
  const facts = [size, ...scores].join(" · ");
  const first = Math.min(...(row.hits.length ? row.hits : row.chosen));
  const from = first > 6 && first < Infinity ? first - 3 : 0;
  const link = html(
    "a",
    {
      href: addressOf({ ...list.state, sentence: sentence.key }),
      "data-position": position,
    },
    html(
      "span",
      { class: "facts" },
      html("span", { class: "key" }, sentence.key),
      html("span", {}, facts),
    ),
    html(
      "span",
      { class: "snippet", dir: sentence.rightToLeft ? "rtl" : "ltr" },
      markedText(row, from),
    ),
  );
  return html("li", {}, link);
}

function listStretch(from, to) {
  [list.from, list.to] = [Math.max(from, 0), Math.min(to, list.rows.length)];
  byId("rows").replaceChildren(
    ...range(list.from, list.to).map((at) => listItem(list.rows[at], at)),
  );
  byId("earlier").hidden = list.from === 0;
  byId("later").hidden = list.to === list.rows.length;
}

const listLink = (position) => byId("rows").querySelector(`[data-position="${position}"]`);

/** Rows are worked out again only if the state asks for other ones. */
function listSentences(state) {
  const asked = (some) => some && addressOf({ ...some, sentence: "" });
  if (asked(state) === asked(list.state)) return;
  Object.assign(list, { rows: rowsOf(state), state });
  listStretch(0, PAGE);
  byId("list").hidden = !list.rows.length;
  byId("list").scrollTop = 0;
}

/** Highlight the open sentence, if it is listed, and scroll the list (not the page) to it. */
function markOpenRow(position) {
  const hadFocus = byId("rows").contains(document.activeElement);
  if (position >= 0 && !listLink(position)) listStretch(position - PAGE / 2, position + PAGE / 2);
  const open = listLink(position);
  for (const link of byId("rows").querySelectorAll("a"))
    link.ariaCurrent = link === open ? "true" : null;
  setTabStop(byId("rows"), open ?? listLink(list.from));
  if (!open) return;
  if (hadFocus) open.focus({ preventScroll: true });
  const [box, item] = [byId("list"), open].map((node) => node.getBoundingClientRect());
  byId("list").scrollTop += Math.min(item.top - box.top, 0) + Math.max(item.bottom - box.bottom, 0);
}

function extendList(from, to, firstNew) {
  listStretch(from, to);
  markOpenRow(opened.position >= list.from && opened.position < list.to ? opened.position : -1);
  setTabStop(byId("rows"), listLink(firstNew));
  listLink(firstNew).focus();
}

on("earlier", "click", () => extendList(list.from - PAGE, list.to, list.from - 1));
on("later", "click", () => extendList(list.from, list.to + PAGE, list.to));
