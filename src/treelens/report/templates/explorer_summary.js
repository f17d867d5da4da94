// The treebank's errors in sum. Each count is a link to the view that marks exactly its arcs.
const CONFUSIONS = 15;

function tally(system) {
  const relations = new Map(), byLength = new Map(lengths.map(([name]) => [name, { count: 0, head: 0 }])), confusions = new Map();
  const entry = (name) => relations.get(name) ??
    relations.set(name, { count: 0, predicted: 0, "": 0, head: 0, label: 0 }).get(name);
  for (const { gold, systems: guesses } of sentences) {
    guesses[system].errors.forEach((error, word) => {
      const wanted = gold.relations[word], given = guesses[system].predicted.relations[word];
      entry(wanted).count++;
      entry(wanted)[error]++;
      entry(given).predicted++;
      const length = byLength.get(lengthOf(gold, word));
      length.count++;
      length.head += error === "head";
      const pair = JSON.stringify([wanted, given]);
      if (wanted !== given) confusions.set(pair, (confusions.get(pair) ?? 0) + 1);
    });
  }
  return { relations, byLength, confusions };
}

function summaryTables(view) {
  const system = systemOf(view), { relations, byLength, confusions } = tally(system);
  const link = (count, filters) => (count ? Object.assign(make("a", "", count), { href: addressOf({ parser: view.parser, ...filters }) }) : 0);
  const percent = (part, whole) => (whole ? ((100 * part) / whole).toFixed(1) : "–");
  const table = (id, title, names, rows) => Object.assign(make("section", "", make("h3", "", title), make("div", "", make("table", "",
    make("tr", "", ...names.map((name) => make("th", "", name))),
    ...rows.map((row) => make("tr", "", ...row.map((cell) => make("td", "", cell))))))), { id });
  const byErrors = [...relations].sort(([, a], [, b]) => b.head + b.label - a.head - a.label);
  const tables = [
    table("by-relation", "By relation", ["Relation", "Count", "Right", "Wrong parent", "Wrong label", "Predicted", "F1"],
      byErrors.map(([relation, n]) => [
        relation, link(n.count, { relation }), link(n[""], { relation, error: "none" }), link(n.head, { relation, error: "head" }),
        link(n.label, { relation, error: "label" }), link(n.predicted, { as: relation }), percent(2 * n[""], n.count + n.predicted)])),
    table("by-length", "By arc length", ["Length", "Count", "Wrong parent", "%"],
      [...byLength].filter(([, n]) => n.count).map(([length, n]) => [
        length, link(n.count, { length }), link(n.head, { length, error: "head" }), percent(n.head, n.count)])),
    table("confusions", "Commonest confusions", ["Gold → predicted", "Count"],
      [...confusions].sort((a, b) => b[1] - a[1]).slice(0, CONFUSIONS).map(([pair, count]) => {
        const [relation, as] = JSON.parse(pair);
        return [`${relation} → ${as}`, link(count, { relation, as })];
      })),
  ];
  const arcsWith = (error) => link(sentences.reduce((sum, s) => sum + markedWords(s, { parser: system, error }).length, 0), { error });
  const rivals = systems.flatMap((name, other) => (other === system ? [] : [[name, arcsWith(`beats-${other}`), arcsWith(`loses-${other}`)]]));
  if (rivals.length) tables.push(table("rivals", `${systems[system]} against the others, by parent and label`, ["Other", "Only this is right", "Only the other is right"], rivals));
  return tables;
}
