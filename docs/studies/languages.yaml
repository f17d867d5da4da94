# The heads behind agreement in multilingual BERT, found in each of three languages.
papers: false
results: results/languages
analyses: [trace]
languages: {en: &mbert {models: [mbert]}, de: *mbert, fr: *mbert}
