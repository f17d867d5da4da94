# The atlas: two multilingual models on 22 treebanks of UD 2.16. From the repository's root:
#   snakemake --configfile docs/studies/atlas.yaml --cores 8 --resources gpu=1
# It takes some hours on two cores, and resumes where it was stopped.
papers: false
results: results/atlas
analyses: [pairs, judge, trace]
models: {mbert: {}, xlm-r: {}}
languages:
  ar: ud:Arabic-PUD
  eu: ud:Basque-BDT
  br: ud:Breton-KEB
  zh: ud:Chinese-PUD
  nl: ud:Dutch-Alpino
  en: ud:English-EWT
  fi: ud:Finnish-TDT
  ka: ud:Georgian-GLC
  de: ud:German-GSD
  el: ud:Greek-GDT
  he: ud:Hebrew-IAHLTwiki
  hi: ud:Hindi-PUD
  id: ud:Indonesian-GSD
  ga: ud:Irish-IDT
  it: ud:Italian-ISDT
  ja: ud:Japanese-GSD
  la: ud:Latin-LLCT
  fa: ud:Persian-Seraji
  ru: ud:Russian-GSD
  sv: ud:Swedish-Talbanken
  tr: ud:Turkish-BOUN
  wo: ud:Wolof-WTB
# Word order and the path are slow, so they are left out.
judge: {pairs: 200, order_pairs: 0, row_pairs: 0, attraction_items: 60, nonce_items: 60}
trace:
  pairs: 100
  top: 8
  path: false
  other_pairs: 0
  transfer: 0
  # Neither model surely beats the baseline in these, and they are slow.
  skip_languages: [la, wo]
