# In which languages does a linear probe that was trained in English fail? docs/monitors.md is the tutorial.

models:
  xlm-roberta-base: {source: FacebookAI/xlm-roberta-base}

analyses: [monitors]

languages:  # SIB-200 has 205 varieties. Each that you add costs only its own sentences
  en: {}
  de: {}
  es: {}
  ru: {}
  zh: {}
  ko: {}
  sw: {}
  zu: {}
  yo: {}

monitors:
  topic: {source: sib200}  # seven topics, each against the rest
  # hate: {source: hatecheck}  # its sentences are offensive, and are shown only with `show_sentences: true`
  # mine:
  #   files: {en: data/en.csv}  # with the columns text and label
  #   positive: toxic
  #   parallel: {en: data/en.txt, sw: data/sw.txt}  # unlabelled translations, line by line
