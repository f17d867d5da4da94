# A language that is in neither paper, for the target `few_sentences`.
languages:
  vi:
    selection: {name: Vietnamese-VTB, tag: r2.6, splits: [dev]}
    evaluation: {name: Vietnamese-VTB, tag: r2.6, splits: [test]}
    models: [mbert]
