# An isogloss study. Paths are relative to the study's folder. docs/config.md lists every key.

models:  # name -> Hub id or local folder
  xlm-roberta-base: {source: FacebookAI/xlm-roberta-base}
  SmolLM2-135M-Instruct: {source: HuggingFaceTB/SmolLM2-135M-Instruct}

languages:  # BCP 47 code -> family; da, fi, pl and ru are bundled too
  en: {family: Germanic}
  de: {family: Germanic}
  nl: {family: Germanic}
  sv: {family: Germanic}
  fr: {family: Romance}
  es: {family: Romance}
  it: {family: Romance}
  pt: {family: Romance}

relations: [male-female, lower-upper, country-capital]  # or paths to pair files

lexicon: bundled  # or wiktionary
contexts: bundled  # or ntrex, wikipedia
contexts_per_language: 100
min_pairs: 10
homographs: keep  # or drop
seed: 0

# Text is generated at only a few layers and strengths. `isogloss init DIR --from multilingual` tries more.
generation: {final_alphas: [1, 2], depths: [0.25, 0.5], residual_alphas: [1]}
