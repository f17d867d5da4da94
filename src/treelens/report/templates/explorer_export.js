// Saving the sentence on show.
function toTikz(sentence, escapes) {
  const escape = (text) => [...text].map((c) => (c === "&" ? "\\symbol{38}" : escapes[c] ?? c)).join("");
  const n = sentence.words.length, place = (word) => (sentence.rtl ? n + 1 - word : word);
  const words = sentence.words.map((word) => "{" + escape(word) + "}");
  const lines = [
    /[^\u0000-\u00ff\p{P}]/u.test(words.join(""))
      ? "% Needs LuaLaTeX, \\usepackage{fontspec,tikz-dependency}, and \\setmainfont with a font for this script."
      : "% Needs \\usepackage[T1]{fontenc} and \\usepackage{tikz-dependency}.",
    "\\begin{dependency}",
    "\\begin{deptext}[column sep=1em]",
    (sentence.rtl ? words.reverse() : words).join(" \\& ") + " \\\\",
    "\\end{deptext}",
  ];
  for (const arcs of [sentence.gold, sentence.predicted]) {
    arcs?.heads.forEach((head, i) => {
      const below = arcs === sentence.predicted;
      const error = below ? sentence.errors?.[i] : "";
      const style = [
        below && "edge below", error === "head" && "edge style={orange, dashed}", error && "label style={text=orange}",
        `edge height=${3 * arcs.levels[i]}ex`,
      ];
      const label = error === "label" ? `\\underline{${escape(arcs.labels[i])}}` : escape(arcs.labels[i]);
      const ends = (head ? [head, i + 1] : [i + 1]).map((word) => "{" + place(word) + "}").join("");
      const command = head ? "\\depedge" : "\\deproot";
      lines.push(`${command}[${style.filter(Boolean).join(", ")}]${ends}{` + label + "}");
    });
  }
  return [...lines, "\\end{dependency}", ""].join("\n");
}

const fileName = (...parts) => parts.join("-").replace(/[^\p{L}\p{N}._-]+/gu, "_").slice(0, 120);

function saveFile(name, type, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10000);
}
