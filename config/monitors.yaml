# In which languages does a filter that was built in English fail? docs/monitors.md walks through this study.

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
  # hate: {source: hatecheck}  # its sentences are offensive, and are never shown unasked
  # mine:
  #   files: {en: data/en.csv}  # with the columns text and label
  #   positive: toxic
  #   parallel: {en: data/en.txt, sw: data/sw.txt}  # unlabelled translations, line by line
