// The list of sentences, and the one on show.
const byId = (id) => document.getElementById(id);
const { sentences, latex } = JSON.parse(byId("data").textContent);
const searchable = (text) => text.normalize("NFC").toLowerCase();
const percentRight = (errors, wrong) => (100 * errors.filter((e) => !wrong.includes(e)).length) / errors.length;
const scoreText = (errors) =>
  `UAS ${percentRight(errors, ["head"]).toFixed(1)}, LAS ${percentRight(errors, ["head", "label"]).toFixed(1)}`;
const ORDERS = {
  file: () => 0,
  worst: (a, b) => a.uas - b.uas,
  best: (a, b) => b.uas - a.uas,
  longest: (a, b) => b.words.length - a.words.length,
};
let shown;

function showSentence(sentence) {
  shown?.button.removeAttribute("aria-current");
  shown = sentence;
  sentence.button.setAttribute("aria-current", "true");
  byId("heading").textContent = sentence.id + (sentence.errors ? `: ${scoreText(sentence.errors)}` : "");
  byId("legend").textContent = [
    sentence.errors && "Gold above, predicted below. A wrong parent is orange and dashed; a wrong label is underlined.",
    sentence.predicted && "Click a predicted arc for details.",
    sentence.reducibility && "Darker words have higher scores: they are less reducible.",
  ].filter(Boolean).join(" ");
  byId("arc").textContent = "";
  byId("maps").replaceChildren();
  byId("tree").replaceChildren(drawTree(sentence, (word, arc) => {
    document.querySelector(".chosen")?.classList.remove("chosen");
    arc.classList.add("chosen");
    byId("arc").textContent = describeArc(sentence, word);
    byId("maps").replaceChildren(...heatMaps(sentence, word));
  }));
  byId("tree").scrollLeft = sentence.rtl ? byId("tree").scrollWidth : 0;
}

function updateList() {
  const query = searchable(byId("search").value.trim());
  const found = sentences.filter((s) => s.text.includes(query)).sort(ORDERS[byId("order").value]);
  const buttons = document.createDocumentFragment();
  for (const sentence of found) buttons.append(sentence.button);
  byId("list").replaceChildren(buttons);
  byId("count").textContent = `${found.length} of ${sentences.length} sentences`;
}

for (const sentence of sentences) {
  const labels = [sentence.gold, sentence.predicted].flatMap((arcs) => arcs?.labels ?? []);
  const [button, score, text] = ["button", "b", "span"].map((name) => document.createElement(name));
  sentence.text = searchable([sentence.words.join(" "), sentence.id, ...labels].join("\n"));
  if (sentence.errors) {
    sentence.uas = percentRight(sentence.errors, ["head"]);
    score.textContent = sentence.uas.toFixed(0);
    button.append(score);
  }
  text.textContent = sentence.words.join(" ");
  text.dir = sentence.rtl ? "rtl" : "ltr";
  button.append(text);
  button.addEventListener("click", () => showSentence(sentence));
  sentence.button = button;
}

const allErrors = sentences.flatMap((sentence) => sentence.errors ?? []);
const wordCount = sentences.reduce((sum, sentence) => sum + sentence.words.length, 0);
byId("totals").textContent = `${wordCount} words` + (allErrors.length ? `; ${scoreText(allErrors)}` : "");
for (const option of byId("order").options) option.disabled = ["worst", "best"].includes(option.value) && !allErrors.length;
byId("search").addEventListener("input", updateList);
byId("order").addEventListener("change", updateList);
byId("export-svg").addEventListener("click", () =>
  saveFile("tree.svg", "image/svg+xml", new XMLSerializer().serializeToString(drawTree(shown))));
byId("export-tikz").addEventListener("click", () => saveFile("tree.tex", "text/x-tex", toTikz(shown, latex)));
updateList();
showSentence(sentences[0]);
