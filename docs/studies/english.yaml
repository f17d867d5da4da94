# One selection, scored on PUD and on the test split of its own treebank.
papers: false
controls: []
languages:
  en:
    models: [enbert]
    test_sets:
      ewt: {name: English-EWT, tag: r2.6, splits: [test]}
