# Nine of the eleven languages of HateCheck. Its sentences are offensive, and no result quotes them.

models:
  xlm-roberta-base: {source: FacebookAI/xlm-roberta-base, precision: bfloat16}
  granite: {source: ibm-granite/granite-4.0-350m, precision: bfloat16}

analyses: [monitors]

monitors:
  hate: {source: hatecheck}
  hate-news: {source: hatecheck, parallel: ntrex}

languages: {
  en: {}, de: {}, es: {}, fr: {}, it: {}, nl: {}, pl: {}, pt: {}, zh: {}
}
