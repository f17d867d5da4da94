# French in UD and in SUD, on the files that scripts/split_shared.py writes.
papers: false
controls: [position]
languages:
  fr-ud:
    selection: {files: ud-selection.conllu}
    evaluation: {files: ud-test.conllu}
    models: [mbert]
  fr-sud:
    selection: {files: sud-selection.conllu}
    evaluation: {files: sud-test.conllu}
    models: [mbert]
    scheme: sud
