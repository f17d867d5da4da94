# Agreement in each default language.
papers: false
results: results/agreement
analyses: [pairs, judge]
languages:
  {en: &mbert {models: [mbert]}, de: *mbert, fr: *mbert, cs: *mbert, fi: *mbert, tr: *mbert,
   id: *mbert, ko: *mbert, ja: *mbert}
