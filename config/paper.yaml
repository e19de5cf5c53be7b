# The study of arXiv 2606.14347, for a GPU or a cluster. docs/config.md lists every key.

models:  # Llama is gated, and Mistral may be: accept their terms on the Hub, and set HF_TOKEN
  Qwen3-4B: {source: Qwen/Qwen3-4B, precision: bfloat16}
  Mistral-7B-v0.3: {source: mistralai/Mistral-7B-v0.3, precision: bfloat16}
  Llama-3-8B: {source: meta-llama/Meta-Llama-3-8B, precision: bfloat16}

languages:
  en: {family: Germanic}
  de: {family: Germanic}
  nl: {family: Germanic}
  sv: {family: Germanic}
  fr: {family: Romance}
  es: {family: Romance}
  it: {family: Romance}
  pt: {family: Romance}

relations: [male-female, lower-upper, country-capital]

lexicon: wiktionary
contexts: wikipedia
contexts_per_language: 1000
min_pairs: 10
homographs: keep
seed: 0

generation: {contrasts: [all], prompts: 32, new_tokens: 32}

slurm:  # for `isogloss run --slurm`; changing these recomputes nothing
  account: null
  cpu_partition: null
  gpu_partition: null
  gpu_type: null  # such as a100; or `gres: gpu:a100:1` where the site wants --gres
  qos: null
  max_jobs: 20
