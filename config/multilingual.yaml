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

generation:  # a full search over layers and strengths: half an hour of one CPU core for each language pair
  contrasts: [en_de, en_es, en_fr]
  training_prompts: 16
  prompts: 48
  new_tokens: 24
  final_alphas: [1, 4]
  depths: [0.1, 0.5, 0.75]
  residual_alphas: [1, 1.5]
  variations: [answer, norm, prompt]
