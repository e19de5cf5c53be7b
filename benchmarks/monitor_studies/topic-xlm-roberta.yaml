# The languages of hate.yaml, and 103 more of SIB-200 that were drawn at random.

models:
  xlm-roberta-base: {source: FacebookAI/xlm-roberta-base, precision: bfloat16}

analyses: [monitors]

monitors:
  topic: {source: sib200}
  topic-news: {source: sib200, parallel: ntrex}

languages: {
  en: {}, ace: {}, ace-Arab: {}, acm-Arab: {}, ajp-Arab: {}, ak: {}, ak-x-twi: {}, am: {}, apc: {},
  ar-Latn: {}, ary: {}, ay: {}, azb-Arab: {}, bem: {}, bg: {}, bho: {}, bm: {}, bn: {}, bo: {}, bug: {},
  ceb: {}, cjk: {}, crh-Latn: {}, da: {}, de: {}, din: {}, dz: {}, eo: {}, es: {}, et: {}, eu: {},
  fa-AF: {}, fil: {}, fo: {}, fon: {}, fr: {}, gd: {}, gl: {}, gn: {}, he: {}, hne: {}, ht: {}, hy: {},
  ig: {}, ilo: {}, it: {}, ka: {}, kab: {}, kac: {}, kam: {}, kbp: {}, ki: {}, kk: {}, km: {}, ko: {},
  li: {}, lmo: {}, lt: {}, lua: {}, lus: {}, lv: {}, mag: {}, mai: {}, mg: {}, mi: {}, min-Arab: {}, ml: {},
  mn: {}, mni-Beng: {}, mr: {}, ms: {}, my: {}, ne: {}, nl: {}, ny: {}, oc: {}, or: {}, pa: {}, pag: {},
  pap: {}, pl: {}, ps: {}, pt: {}, quy: {}, rn: {}, rw: {}, sat: {}, sc: {}, scn: {}, shn: {}, sk: {},
  sm: {}, so: {}, sq: {}, sr: {}, st: {}, sw: {}, szl: {}, taq-Tfng: {}, tg: {}, tk: {}, tn: {}, tpi: {},
  tt: {}, tum: {}, ug: {}, umb: {}, vec: {}, vi: {}, yi: {}, yue: {}, zh: {}
}
