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
addEventListener("load", () => { for (const picture of document.images) picture.classList.toggle("wide", picture.naturalWidth > 700); });
