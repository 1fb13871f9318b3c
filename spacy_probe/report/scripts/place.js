// Reload, and coming back from another page, return to the same place. The browser cannot see to
// that, because the view and its pictures appear only after the page has loaded.

const scrollingParts = () => [
  document.scrollingElement,
  ...document.querySelectorAll(".long, #list, .canvas"),
];
const foldingParts = () => [...document.querySelectorAll("details")];

function rememberPlace() {
  const place = {
    address: location.hash,
    open: foldingParts().map((part) => part.open),
    scrolled: scrollingParts().map((part) => [part.scrollLeft, part.scrollTop]),
  };
  sessionStorage.setItem(`spacy-probe ${location.pathname}`, JSON.stringify(place));
}

function returnToPlace() {
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") return;
  const place = JSON.parse(sessionStorage.getItem(`spacy-probe ${location.pathname}`));
  if (place?.address !== location.hash) return;
  foldingParts().forEach((part, at) => (part.open = place.open[at]));
  scrollingParts().forEach((part, at) => part.scrollTo(...(place.scrolled[at] ?? [0, 0])));
}
