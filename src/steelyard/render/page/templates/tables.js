// Sorting, searching, and showing only the start of a long table. Without this script every row shows.
for (const box of document.querySelectorAll(".steelyard .sy-table:not(.sy-matrix, .sy-of-methods, .sy-ready)")) {
  box.classList.add("sy-ready");
  const FEWEST_SORTED = 4, FEWEST_SEARCHED = 13, FEWEST_CUT = 26, SHOWN_WHEN_CUT = 12;
  const words = box.closest(".steelyard").dataset;
  const table = box.querySelector("table"), body = table.tBodies[0], rows = [...body.rows];
  // The rows of a table of metrics are in different units, so no order of them means anything.
  if (rows.length < FEWEST_SORTED || body.querySelector("p")) continue;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const search = make("input", { type: "search", className: "sy-search", placeholder: words.search, ariaLabel: words.search });
  const more = make("button", { type: "button", className: "sy-more", textContent: words.showAll.replace("{}", rows.length) });
  const none = make("p", { className: "sy-note sy-none", role: "status" });
  let isCut = rows.length >= FEWEST_CUT && !box.closest("details");

  const show = () => {
    const wanted = search.value.trim().toLowerCase();
    const names = (row) => [...row.querySelectorAll("th, .sy-text")].map((cell) => cell.textContent).join("\n");
    const found = [...body.rows].filter((row) => names(row).toLowerCase().includes(wanted));
    const shown = new Set(isCut && !wanted ? found.slice(0, SHOWN_WHEN_CUT) : found);
    for (const row of rows) row.classList.toggle("sy-away", !shown.has(row));
    more.hidden = shown.size === found.length;
    none.textContent = found.length ? "" : words.noMatch;
  };
  search.addEventListener("input", show);
  more.addEventListener("click", () => {
    isCut = false;
    show();
  });

  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(box.closest("[lang]").lang, { numeric: true });
  const numberIn = (cell) => parseFloat(cell.textContent.replace(/[,*<]/g, "").replace("∞", "Infinity"));
  const sortBy = (heading) => {
    const orders = [null, "ascending", "descending"];
    const order = orders[(orders.indexOf(heading.ariaSort) + 1) % orders.length];
    for (const other of headings) other.ariaSort = other === heading ? order : null;
    const sign = order === "ascending" ? 1 : -1;
    const compare = (...pair) => {
      const [one, other] = pair.map((row) => row.cells[heading.cellIndex]);
      if (heading.matches(".sy-text")) return sign * collator.compare(one.textContent, other.textContent);
      // What is undefined comes last in either order.
      const [a, b] = [one, other].map(numberIn);
      return isNaN(a) - isNaN(b) || sign * (a - b) || 0;
    };
    body.append(...(order ? rows.toSorted(compare) : rows));
    show();
  };
  for (const heading of headings) {
    const button = make("button", { type: "button", title: words.sort, onclick: () => sortBy(heading) });
    button.append(...heading.childNodes);
    heading.append(button);
  }
  table.tHead.rows[0].dataset.sortBy = words.sortBy;
  if (rows.length >= FEWEST_SEARCHED) {
    box.before(search);
    box.after(none, more);
  }
  show();
}
