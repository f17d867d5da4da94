# Agreement in each default language, and the heads behind it in three. `make docs` runs it twice:
# for `judge` as it is, and for `trace` with `only_languages: [en, de, fr]`.
papers: false
results: results/agreement
analyses: [pairs, judge]
languages:
  {en: &mbert {models: [mbert]}, de: *mbert, fr: *mbert, cs: *mbert, fi: *mbert, tr: *mbert,
   id: *mbert, ko: *mbert, ja: *mbert}
