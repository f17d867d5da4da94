# The heads behind agreement in two English models, and the loss of those that track a relation.
papers: false
results: results/english
analyses: [trace, ablation]
languages:
  en: {models: [enbert, gpt2]}
trace: {pairs: 200}
ablation: {pairs: 60}
