// Saving the sentence on show.
function toTikz(sentence, escapes) {
  const escape = (text) => [...text].map((c) => (c === "&" ? "\\symbol{38}" : escapes[c] ?? c)).join("");
  const n = sentence.words.length, place = (word) => (sentence.rtl ? n + 1 - word : word);
  const words = sentence.words.map((word) => "{" + escape(word) + "}");
  const lines = [
    "% Needs \\usepackage[T1]{fontenc} and \\usepackage{tikz-dependency};",
    "% other scripts than Latin need XeLaTeX or LuaLaTeX, and a font.",
    "\\begin{dependency}",
    "\\begin{deptext}[column sep=1em]",
    (sentence.rtl ? words.reverse() : words).join(" \\& ") + " \\\\",
    "\\end{deptext}",
  ];
  for (const arcs of [sentence.gold, sentence.predicted]) {
    arcs?.heads.forEach((head, i) => {
      const below = arcs === sentence.predicted;
      const wrong = below && sentence.errors?.[i] === "head";
      const style = [below && "edge below", wrong && "edge style={orange, dashed}", `edge height=${3 * arcs.levels[i]}ex`];
      const ends = (head ? [head, i + 1] : [i + 1]).map((word) => "{" + place(word) + "}").join("");
      const command = head ? "\\depedge" : "\\deproot";
      lines.push(`${command}[${style.filter(Boolean).join(", ")}]${ends}{` + escape(arcs.labels[i]) + "}");
    });
  }
  return [...lines, "\\end{dependency}", ""].join("\n");
}

function saveFile(name, type, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10000);
}
