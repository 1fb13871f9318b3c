// Tables sort by any column, keep their order in the address, and take one Tab stop for all links.

const TABLES = [...document.querySelectorAll("table.sortable")];
const byText = new Intl.Collator(undefined, { numeric: true });

/** Each row with the rows that follow it in any order, as controls follow their model. */
function rowGroups(body) {
  const groups = [];
  for (const row of body.rows) {
    if ("follows" in row.dataset && groups.length) groups.at(-1).push(row);
    else groups.push([row]);
  }
  return groups;
}

function sortTable(title, order) {
  const numeric = title.classList.contains("number");
  const sign = order === "descending" ? -1 : 1;
  const keyOf = (cell) => (numeric ? parseFloat(cell.dataset.value) : cell.textContent);
  const compare = numeric
    ? (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) // missing values stay last
    : (a, b) => sign * byText.compare(a, b);

  const body = title.closest("table").tBodies[0];
  const keyed = rowGroups(body).map((rows) => ({
    rows,
    key: keyOf(rows[0].cells[title.cellIndex]),
    written: rows[0].written, // breaks ties, so that an address always gives the same order
  }));
  keyed.sort((a, b) => compare(a.key, b.key) || a.written - b.written);
  for (const { rows } of keyed) body.append(...rows);
  for (const other of title.parentElement.cells) other.ariaSort = other === title ? order : null;
  setTabStop(body, body.querySelector("a"));
}

/** The address has `sort=TABLE-COLUMN-ORDER` for each sorted table of the view that it shows. */
function recordSorting() {
  const address = new URLSearchParams(location.hash.slice(1));
  const before = String(address);
  address.delete("sort");
  TABLES.forEach((table, number) => {
    const title = table.querySelector("[aria-sort]");
    if (title && !table.closest("[hidden]"))
      address.append("sort", `${number + 1}-${title.cellIndex + 1}-${title.ariaSort}`);
  });
  if (String(address) !== before) history.replaceState(history.state, "", `#${address}`);
}

function restoreSorting() {
  for (const sorting of new URLSearchParams(location.hash.slice(1)).getAll("sort")) {
    const [, number, column, order] = sorting.match(/^(\d+)-(\d+)-((?:a|de)scending)$/) ?? [];
    const title = TABLES[number - 1]?.tHead.rows[0].cells[column - 1];
    if (title && title.ariaSort !== order) sortTable(title, order);
  }
}

// A click on a title sorts numbers from the largest and text from A. The next click turns it round.
document.addEventListener("click", ({ target }) => {
  const title = target.closest(".sortable th");
  if (!title) return;
  const descending = title.ariaSort ? title.ariaSort === "ascending" : title.matches(".number");
  sortTable(title, descending ? "descending" : "ascending");
  recordSorting();
});

function setTabStop(box, stop) {
  for (const link of box.querySelectorAll("a")) link.tabIndex = link === stop ? 0 : -1;
}

// Tab reaches one link of a table or a list, and these keys reach the others.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const box = target.matches("a") && target.closest(".sortable tbody, ol");
  if (!box || event.altKey || event.ctrlKey || event.metaKey) return;
  const links = [...box.querySelectorAll("a")];
  const at = links.indexOf(target);
  const columnOf = (link) => link.closest("td")?.cellIndex;
  const inColumn = (link) => columnOf(link) === columnOf(target);
  const inRow = (link) => link.closest("tr, li") === target.closest("tr, li");
  const [earlier, later] = [links.slice(0, at), links.slice(at + 1)];
  const next = {
    ArrowUp: earlier.findLast(inColumn),
    ArrowDown: later.find(inColumn),
    ArrowLeft: earlier.findLast(inRow),
    ArrowRight: later.find(inRow),
    Home: earlier.find(inColumn),
    End: later.findLast(inColumn),
  }[key];
  if (!next) return;
  event.preventDefault();
  setTabStop(box, next);
  next.focus();
});

for (const { tBodies } of TABLES) {
  [...tBodies[0].rows].forEach((row, position) => (row.written = position));
  setTabStop(tBodies[0], tBodies[0].querySelector("a"));
}
addEventListener("hashchange", restoreSorting);
restoreSorting();
