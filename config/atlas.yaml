# An atlas gives each language one vector, from the tokens of its text. This one has every language of NTREX.
# docs/atlas.md explains it, and docs/config.md lists every key.

models:
  xlm-roberta-base: {source: FacebookAI/xlm-roberta-base}
  granite: {source: ibm-granite/granite-4.0-350m}

# To see at which layers meaning is shared, write [atlas, alignment]. That runs the models on
# `alignment_sentences` sentences of each language, where the atlas alone needs no forward pass.
analyses: [atlas]

words: text
contexts: ntrex
seed: 0

languages:  # their families come from Glottolog
  af: {}  # Afrikaans
  am: {}  # Amharic
  ar: {}  # Arabic
  az: {}  # Azerbaijani
  ba: {}  # Bashkir
  be: {}  # Belarusian
  bem: {}  # Bemba
  bg: {}  # Bulgarian
  bn: {}  # Bangla
  bo: {}  # Tibetan
  bs: {}  # Bosnian
  ca: {}  # Catalan
  ckb: {}  # Central Kurdish
  cs: {}  # Czech
  cy: {}  # Welsh
  da: {}  # Danish
  de: {}  # German
  dv: {}  # Divehi
  dz: {}  # Dzongkha
  ee: {}  # Ewe
  el: {}  # Greek
  en: {}  # English
  en-GB: {}  # English (United Kingdom)
  en-IN: {}  # English (India)
  en-US: {}  # English (United States)
  es: {}  # Spanish
  es-MX: {}  # Spanish (Mexico)
  et: {}  # Estonian
  eu: {}  # Basque
  fa: {}  # Persian
  fa-AF: {}  # Persian (Afghanistan)
  ff: {}  # Fula
  fi: {}  # Finnish
  fil: {}  # Filipino
  fj: {}  # Fijian
  fo: {}  # Faroese
  fr: {}  # French
  fr-CA: {}  # French (Canada)
  ga: {}  # Irish
  gl: {}  # Galician
  gu: {}  # Gujarati
  ha: {}  # Hausa
  he: {}  # Hebrew
  hi: {}  # Hindi
  hmn: {}  # Hmong
  hr: {}  # Croatian
  hu: {}  # Hungarian
  hy: {}  # Armenian
  id: {}  # Indonesian
  ig: {}  # Igbo
  is: {}  # Icelandic
  it: {}  # Italian
  ja: {}  # Japanese
  ka: {}  # Georgian
  kk: {}  # Kazakh
  km: {}  # Khmer
  kn: {}  # Kannada
  ko: {}  # Korean
  ku: {}  # Kurdish
  ky: {}  # Kyrgyz
  lb: {}  # Luxembourgish
  lo: {}  # Lao
  lt: {}  # Lithuanian
  lv: {}  # Latvian
  mey: {}  # Hassaniyya
  mg: {}  # Malagasy
  mi: {}  # Māori
  mk: {}  # Macedonian
  ml: {}  # Malayalam
  mn: {}  # Mongolian
  mr: {}  # Marathi
  ms: {}  # Malay
  mt: {}  # Maltese
  my: {}  # Burmese
  nb: {}  # Norwegian Bokmål
  nd: {}  # North Ndebele
  ne: {}  # Nepali
  nl: {}  # Dutch
  nn: {}  # Norwegian Nynorsk
  nso: {}  # Northern Sotho
  ny: {}  # Nyanja
  om: {}  # Oromo
  pa: {}  # Punjabi
  pl: {}  # Polish
  ps: {}  # Pashto
  pt: {}  # Portuguese
  pt-BR: {}  # Portuguese (Brazil)
  ro: {}  # Romanian
  ru: {}  # Russian
  rw: {}  # Kinyarwanda
  sd: {}  # Sindhi
  shi: {}  # Tachelhit
  si: {}  # Sinhala
  sk: {}  # Slovak
  sl: {}  # Slovenian
  sm: {}  # Samoan
  sn: {}  # Shona
  so: {}  # Somali
  sq: {}  # Albanian
  sr: {}  # Serbian
  sr-Latn: {}  # Serbian (Latin)
  ss: {}  # Swati
  sv: {}  # Swedish
  sw: {}  # Swahili
  ta: {}  # Tamil
  te: {}  # Telugu
  tg: {}  # Tajik
  th: {}  # Thai
  ti: {}  # Tigrinya
  tk: {}  # Turkmen
  tn: {}  # Tswana
  to: {}  # Tongan
  tr: {}  # Turkish
  tt: {}  # Tatar
  ty: {}  # Tahitian
  ug: {}  # Uyghur
  uk: {}  # Ukrainian
  ur: {}  # Urdu
  uz: {}  # Uzbek
  ve: {}  # Venda
  vi: {}  # Vietnamese
  wo: {}  # Wolof
  xh: {}  # Xhosa
  yo: {}  # Yoruba
  yue: {}  # Cantonese
  zh: {}  # Chinese
  zh-TW: {}  # Chinese (Taiwan)
  zu: {}  # Zulu
