// A click on a column's title sorts its table: numbers from the largest, text from A, then back.

const byText = new Intl.Collator(undefined, { numeric: true });

function sortTable(title) {
  const numeric = title.classList.contains("number");
  const before = title.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : numeric;
  const sign = descending ? -1 : 1;
  const keyOf = (cell) => (numeric ? parseFloat(cell.dataset.value) : cell.textContent);
  const compare = numeric
    ? (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) // missing values stay last
    : (a, b) => sign * byText.compare(a, b);

  const body = title.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => ({ row, key: keyOf(row.cells[title.cellIndex]) }));
  for (const { row } of keyed.sort((a, b) => compare(a.key, b.key))) body.append(row);
  for (const other of title.parentElement.cells) other.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

document.addEventListener("click", ({ target }) => {
  const title = target.closest(".sortable th");
  if (title) sortTable(title);
});
