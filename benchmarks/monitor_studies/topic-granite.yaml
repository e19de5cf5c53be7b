# The languages of hate.yaml, and 18 more of SIB-200. They were drawn at random from those whose sentences take
# Granite fewer than about 95 tokens, to save time.

models:
  granite: {source: ibm-granite/granite-4.0-350m, precision: bfloat16}

analyses: [monitors]

monitors:
  topic: {source: sib200}
  topic-news: {source: sib200, parallel: ntrex}

languages: {
  en: {}, ajp-Arab: {}, ar-Latn: {}, bem: {}, bg: {}, de: {}, es: {}, eu: {}, fr: {}, gd: {}, gl: {},
  ht: {}, ig: {}, it: {}, ki: {}, mi: {}, nl: {}, ny: {}, pl: {}, pt: {}, rn: {}, scn: {}, sr: {}, tn: {},
  tum: {}, vec: {}, zh: {}
}
