// On a phone, the contents fold away.
const contents = document.querySelector("nav details"), narrow = matchMedia("(max-width: 800px)");
contents.open = !narrow.matches;
narrow.addEventListener("change", () => { contents.open = !narrow.matches; });
contents.addEventListener("click", (event) => { if (event.target.closest("a") && narrow.matches) contents.open = false; });

// A table that is too wide even with its cells wrapped is made smaller, so that no column is hidden.
const PRINTED_WIDTH = 660;
function fitTables() {
  for (const table of document.querySelectorAll(".scroll table")) {
    table.style.cssText = "width: min-content";
    const needed = table.offsetWidth * 1.04, zoom = (room) => Math.min(1, room / needed);
    table.style.cssText = `--zoom: ${zoom(document.querySelector("main").clientWidth - 40)}; --print-zoom: ${zoom(PRINTED_WIDTH)}`;
  }
}
for (const event of ["load", "resize", "hashchange"]) addEventListener(event, fitTables);
// The overview is sorted by any column. A cell without a score stays at the bottom.
for (const button of document.querySelectorAll("#overview th button")) {
  button.addEventListener("click", () => {
    const header = button.parentElement, body = document.querySelector("#overview tbody");
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const compare = (a, b) => {
      if (a.dataset.value === undefined) return sign * a.textContent.localeCompare(b.textContent);
      if (!a.dataset.value || !b.dataset.value) return !a.dataset.value - !b.dataset.value;
      return sign * (a.dataset.value - b.dataset.value);
    };
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[header.cellIndex], b.cells[header.cellIndex])));
  });
}

// A link from an answer marks the rows of its language and model in the table that it leads to.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-language]");
  const table = link && document.getElementById(decodeURIComponent(link.hash.slice(1)))?.querySelector("table");
  if (!table) return;
  const titles = [...table.rows[0].cells].map((cell) => cell.textContent);
  const has = (row, title, text) => !titles.includes(title) || row.cells[titles.indexOf(title)].textContent === text;
  const rows = [...table.tBodies[0].rows];
  const own = rows.filter((row) => has(row, "Language", link.dataset.language) && has(row, "Model", link.dataset.model));
  for (const row of rows) row.classList.toggle("chosen", own.length < rows.length && own.includes(row));
  setTimeout(() => own[0]?.scrollIntoView({ block: "nearest" }));
});
