# The default run reproduces both papers. Edit this file, or lay another over it with --configfile:
# an overlay merges mappings and replaces lists. docs/workflow.md describes every key.

# With false, only the languages and models of your own config are run: see `treelens init`.
papers: true
results: results

# What runs, and what the report holds: any of papers, trees, heads, pairs, judge, trace,
# reducibility, compare_models, probes, checkpoints, ablation and few_sentences. null runs what the
# other keys ask for, and none of pairs, judge and trace.
analyses: null

# Run only some of the languages or models below. Empty means all.
only_languages: []
only_models: []

# A local copy of UD, used instead of downloading. TREELENS_UD_DIR does the same.
ud_dir: null
ud_url: https://raw.githubusercontent.com/UniversalDependencies

# `name` is a Hugging Face name or a local folder. Pin `revision` to a commit. `causal` is optional:
# it is checked, and saves running the position control both masked and unmasked.
models:
  enbert:
    name: google-bert/bert-base-uncased
    revision: 86b5e0934494bd15c9632b12f734a8a67f723594
    causal: false
  mbert:
    name: google-bert/bert-base-multilingual-uncased
    revision: 7cbf9a625e29989f6b9c6c2fa68234c304f7e38f
    causal: false
  bert-large:
    name: google-bert/bert-large-uncased
    revision: 6da4b6a26a1877e173fca3225479512db81a5e5b
    causal: false
  roberta:
    name: FacebookAI/roberta-base
    revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
    causal: false
  xlm-r:
    name: FacebookAI/xlm-roberta-base
    revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
    causal: false
  modernbert:
    name: answerdotai/ModernBERT-base
    revision: 8949b909ec900327062f0ebf497f51aef5e6f0c8
    causal: false
  t5:
    name: google-t5/t5-small
    revision: df1b051c49625cf57a3d0d8d3863ed4d13564fe4
    causal: false
  gpt2:
    name: openai-community/gpt2
    revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e
    causal: true

# Heads are chosen on `selection` and scored on `evaluation`. Each is a UD treebank (name, tag and
# splits, read in order) or `files: [...]`. A language's first model is the one in its preset.
# The first language, with its first model, gets the detailed tables and figures.
# `paper_selection` takes the place of `selection` for the ensembles paper's own methods, where UD
# has text nearer to the paper's. Name a `selection` of your own, and it serves every method.
languages:
  en:
    selection: {name: English-EWT, tag: r2.6, splits: [dev]}
    evaluation: {name: English-PUD, tag: r2.6, splits: [test]}
    # Release 2.6 marks no number on plural verbs, so agreement pairs come from a later one.
    pairs:
      selection: {name: English-EWT, tag: r2.16, splits: [dev]}
      evaluation: {name: English-EWT, tag: r2.16, splits: [test]}
    models: [enbert, mbert]
    word_order: [SVO, AN]
  de:
    selection: {name: German-GSD, tag: r2.6, splits: [dev, test]}
    evaluation: {name: German-PUD, tag: r2.6, splits: [test]}
    models: [mbert]
    word_order: [AN]
  fr:
    selection: {name: French-GSD, tag: r2.6, splits: [dev]}
    paper_selection: {name: French-Sequoia, tag: r2.6, splits: [train, dev, test], sent_id: ^Europar}
    evaluation: {name: French-PUD, tag: r2.6, splits: [test]}
    models: [mbert]
    word_order: [SVO, NA]
  cs:
    selection: {name: Czech-CAC, tag: r2.6, splits: [dev, test]}
    evaluation: {name: Czech-PUD, tag: r2.6, splits: [test]}
    models: [mbert]
    word_order: [SVO, AN]
  fi:
    selection: {name: Finnish-TDT, tag: r2.6, splits: [dev]}
    evaluation: {name: Finnish-PUD, tag: r2.6, splits: [test]}
    models: [mbert]
    word_order: [SVO, AN]
  id:
    selection: {name: Indonesian-GSD, tag: r2.6, splits: [dev]}
    evaluation: {name: Indonesian-PUD, tag: r2.6, splits: [test]}
    models: [mbert]
    word_order: [SVO, NA]
  tr:
    selection: {name: Turkish-IMST, tag: r2.6, splits: [dev]}
    evaluation: {name: Turkish-PUD, tag: r2.6, splits: [test]}
    models: [mbert]
    word_order: [SOV, AN]
  ko:
    selection: {name: Korean-GSD, tag: r2.6, splits: [train]}
    evaluation: {name: Korean-PUD, tag: r2.6, splits: [test]}
    models: [mbert]
    word_order: [SOV, AN]
  ja:
    selection: {name: Japanese-GSD, tag: r2.5, splits: [dev, test]}
    paper_selection: {name: Japanese-GSD, tag: r2.6, splits: [dev, test]}
    evaluation: {name: Japanese-PUD, tag: r2.5, splits: [test]}
    models: [mbert]
    word_order: [SOV, AN]
  # Any other language of UD is one line, and takes the multilingual model. `treelens treebanks`
  # lists the names.
  # vi: ud:Vietnamese-VTB

# The headline setting: the first so many selection sentences, and heads in an ensemble.
selection_sentences: 1000
ensemble_size: 4
# The ensembles are selected again on so many random draws of the selection sentences, to show how
# much of a score is luck. 0 leaves that out. With fewer than 39, their range would miss a further
# draw more than 5% of the time.
selection_draws: 40
# The first so many sentences of each test set, for trees and heads. null means all.
test_sentences: null

# Further values to run for every language and model. A selection smaller than the headline one is
# sampled once for each seed.
grid:
  selection_sizes: []
  ensemble_sizes: []
  seeds: [0, 1, 2, 3, 4]

# Further values for the first language and model alone: the learning and ensemble-size curves.
curves:
  selection_sizes: [1, 10, 20, 50, 100]
  ensemble_sizes: [1, 2, 3, 4, 5, 6, 7, 8]

# Where the positional baseline counts its offsets. The paper's values match `evaluation`.
positional_baseline: selection

# Methods to run beside the paper's ensembles, and the controls: random, position or nonce.
methods: [rooted, tree, weighted]
controls: [random, position]

# The model compared across languages, and the languages whose weighted heads parse all the others.
multilingual:
  model: mbert
  sources: [en, de, fr, cs, fi, id, tr, ko, ja]

figures:
  tree_languages: [en, id, ja]
  head_languages: [fr, de, en, cs]
  overlap_languages: [en, de, fr, cs, ja]

# A longer treebank is extracted in several jobs.
shard_sentences: 2000

reducibility:
  # Empty turns reducibility off.
  languages: [en]
  models: [bert-large]
  # A language that is not named here uses its evaluation treebank.
  treebanks:
    en: {name: English-EWT, tag: r2.3, splits: [dev]}
  layers: [-4, -3, -2, -1]
  # `vocabulary` keeps the sentences whose words are each one vocabulary entry; `none` keeps all.
  filter: vocabulary
  # Phrases cost the cube of the sentence's length, so they are scored in the first `sentences`
  # only. Single words are scored in the first `word_sentences`. null means all.
  sentences: 56
  word_sentences: null
  longest_phrase: null
  # A longer sentence gets Algorithm R's tree in place of Algorithm D's, and is counted.
  longest_sentence: 60
  exponent: 0.3
  exponent_sweep: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1]
  shards: 4

# For the analysis `compare_models`, on the first language.
compared_models: [enbert, roberta, xlm-r, modernbert, t5, gpt2]

# For the analysis `judge`, which scores the minimal pairs of each language's treebank.
judge:
  # A seeded sample of so many pairs of each phenomenon. null means all. With 400, the interval of
  # a score of 90% is within 4 points.
  pairs: 400
  # The same for word order, whose whole sentences cost a masked model a pass for each piece.
  # 0 leaves it out.
  order_pairs: 20
  # A rare kind or a hard group is filled up to so many pairs, which count in its own row alone.
  row_pairs: 30
  # So many items with grafted attractors, of 7 pairs each, and so many over senseless words, of 2.
  # 0 leaves them out.
  attraction_items: 60
  nonce_items: 100
  # On a treebank's pairs, `auto` is `word` for a masked model and `sentence` for a causal one. On a
  # suite it is `sentence`.
  scoring: auto
  pll: word
  # More for every model: blimp, syntaxgym, their paradigms, or your own files and folders.
  suites: []

# For the analysis `trace`.
trace:
  # A language with too few pairs of this kind takes its largest, and the report says so.
  kind: nsubj_Number
  # A seeded sample of so many to rank the heads, and of as many to measure them.
  pairs: 200
  # The same for one kind of government. 0 leaves it out. Word order is traced only if `kind` names
  # it, as order_case.
  other_pairs: 60
  top: 12
  controls: 20
  # swap, patch, mean or zero. null chooses as `treelens trace` does.
  replacement: null
  scoring: word
  # Whether to map the first kind's path, and on how many of its test pairs.
  path: true
  path_pairs: 60
  # The first so many languages of a model lend their heads to each of its others.
  transfer: 3
  # These languages are not traced. It takes long where the model cuts words into many pieces.
  skip_languages: []

# For the analysis `ablation`: each relation's `top` heads are removed, on each paradigm.
ablation:
  language: en
  # Empty means the language's own.
  models: [enbert, gpt2]
  relations: [nsubj, obj, det]
  # Names of BLiMP's paradigms, or your own files of minimal pairs.
  paradigms:
    - regular_plural_subject_verb_agreement_1
    - irregular_plural_subject_verb_agreement_1
    - distractor_agreement_relational_noun
    - distractor_agreement_relative_clause
    - determiner_noun_agreement_1
    - determiner_noun_agreement_with_adjective_1
    - anaphor_number_agreement
    - transitive
  top: 12
  # A verdict takes at least 19.
  controls: 20
  # What takes the place of a head's output: mean or zero.
  replacement: mean
  # `slot` compares the one piece in which a pair differs; `sentence` takes every pair, more slowly.
  scoring: slot
  pairs: 120

# For the analysis `few_sentences`: each language of the multilingual model, as if it were new.
few_sentences:
  # Of each other source language, for the starting parser.
  start_sentences: 400
  sizes: [5, 20, 100, 1000]
  samples: 3
  test_sentences: 400
