// The list of sentences. Only a stretch of it is in the page, and only the open row takes a Tab.

const PAGE = 100;
const list = { rows: [], from: 0, to: 0, state: null };

function listItem(row, position) {
  const { sentence } = row;
  const facts = list.state.against
    ? `${row.differing} of ${sentence.size} differ · ${[row.score, row.rivalScore].map(percent).join(" v ")}`
    : `${counted(sentence.size, "word")} · UAS ${percent(row.score)}`;
  const firstMarked = Math.min(...(row.hits.length ? row.hits : row.chosen));
  const from = firstMarked > 6 && firstMarked < Infinity ? firstMarked - 3 : 0;
  const link = html(
    "a",
    {
      href: addressOf({ ...list.state, sentence: sentence.key }),
      tabindex: -1,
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
  for (const link of byId("rows").querySelectorAll("a")) {
    link.ariaCurrent = link === open ? "true" : null;
    link.tabIndex = link === (open ?? listLink(list.from)) ? 0 : -1;
  }
  if (!open) return;
  if (hadFocus) open.focus({ preventScroll: true });
  const [box, item] = [byId("list"), open].map((node) => node.getBoundingClientRect());
  byId("list").scrollTop += Math.min(item.top - box.top, 0) + Math.max(item.bottom - box.bottom, 0);
}

function extendList(from, to, firstNew) {
  listStretch(from, to);
  markOpenRow(opened.position >= list.from && opened.position < list.to ? opened.position : -1);
  listLink(firstNew).focus();
}

byId("earlier").addEventListener("click", () =>
  extendList(list.from - PAGE, list.to, list.from - 1),
);
byId("later").addEventListener("click", () => extendList(list.from, list.to + PAGE, list.to));
