// Stepping through the errors of the listed sentences: those that the filters mark, or else all.
function wrongWords(sentence) {
  const errors = sentence.systems[erringSystem()].errors;
  return (markedWords(sentence, view) ?? [...errors.keys()]).filter((word) => errors[word]);
}

// Where the chosen parser is right and another is wrong, the mistake is the other's.
const erringSystem = () => (view.error?.startsWith("beats") ? Number(view.error.split("-")[1]) : systemOf(view));

// `step` is 1 or -1. After the last error comes the first.
function goToError(step) {
  if (!isScored || !shown) return;
  const errors = listed.flatMap((sentence, place) => wrongWords(sentence).map((word) => ({ sentence, place, word })));
  if (!errors.length) { byId("arc").textContent = "These filters leave no error."; return; }
  const here = listed.indexOf(shown), order = step > 0 ? errors : errors.toReversed();
  const isAhead = ({ place, word }) => step * (place - here || (chosenWord === undefined ? step : word - chosenWord)) > 0;
  const next = order.find(isAhead) ?? order[0];
  if (next.sentence !== shown) choose(next.sentence);
  byId("summary").open = false;
  next.sentence.button.scrollIntoView({ block: "nearest" });
  const svg = byId("tree").querySelector(`svg[data-system="${erringSystem()}"]`), arc = svg.querySelectorAll(".predicted")[next.word];
  arc.dispatchEvent(new Event("click"));
  arc.focus({ preventScroll: true });
  // A long arc may be wider than the page, and then at least its own word is in sight.
  for (const part of [arc, svg.querySelectorAll(".word")[next.word]]) part.scrollIntoView({ block: "nearest", inline: part === arc ? "center" : "nearest" });
  byId("arc").prepend(`Error ${errors.indexOf(next) + 1} of ${errors.length}: `);
}

byId("next-error").hidden = !isScored;
byId("next-error").addEventListener("click", () => goToError(1));
addEventListener("keydown", (event) => {
  const step = { n: 1, p: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  event.preventDefault();
  goToError(step);
});
