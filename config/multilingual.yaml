# A multilingual chat model, on the paper's eight languages and four in other scripts.
# docs/words.md explains `words`, and docs/config.md lists every key.

models:
  granite: {source: ibm-granite/granite-4.0-350m}

languages:  # a family that is left out comes from Glottolog
  en: {family: Germanic}
  de: {family: Germanic}
  nl: {family: Germanic}
  sv: {family: Germanic}
  fr: {family: Romance}
  es: {family: Romance}
  it: {family: Romance}
  pt: {family: Romance}
  ru: {family: Slavic}
  he: {family: Semitic}
  bn: {family: Indo-Aryan}
  zh: {family: Sinitic}

relations: [male-female, lower-upper, country-capital]

words: pieces  # every token of a word counts, so a word need not be a single token
lexicon: wiktionary
contexts: ntrex
contexts_per_language: 100
seed: 0
