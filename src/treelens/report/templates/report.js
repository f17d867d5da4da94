// On a phone, the contents fold away.
const contents = document.querySelector("nav details"), narrow = matchMedia("(max-width: 800px)");
contents.open = !narrow.matches;
narrow.addEventListener("change", () => { contents.open = !narrow.matches; });
contents.addEventListener("click", (event) => { if (event.target.closest("a") && narrow.matches) contents.open = false; });
