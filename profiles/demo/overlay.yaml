# The whole DAG on the bundled, model-labelled sample.
results: results/demo
only_languages: [en, de]
languages:
  en:
    selection: {files: [resources/sample/en-selection.conllu]}
    evaluation: {files: [resources/sample/en-evaluation.conllu]}
  de:
    selection: {files: [resources/sample/de-selection.conllu]}
    evaluation: {files: [resources/sample/de-evaluation.conllu]}
selection_sentences: 60
grid: {seeds: [0, 1]}
curves: {selection_sizes: [5, 20], ensemble_sizes: [1, 2, 4]}
controls: [position]
reducibility:
  models: [enbert]
  treebanks:
    en: {files: [resources/sample/en-evaluation.conllu]}
  filter: none
  sentences: 15
  shards: 1
