# The heads behind agreement in two English models. It shares its stores with the default run.
papers: false
analyses: [trace]
languages:
  en: {models: [enbert, gpt2]}
trace: {pairs: 200}
