# Tokens, pairs, directions and tables.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - huggingface_hub=1.32.0 # which knows where its cache is
  - langcodes=3.5.1
  - numpy=2.4.6
  - pulp=3.3.2
  - safetensors=0.8.0
  - rapidfuzz=3.14.6
  - scipy=1.18.1
  - tokenizers=0.23.3
  - regex=2026.9.29
  - wordfreq=3.1.1
  - pip
  - pip:
      - py3langid==0.4.0 # conda-forge has no package of it
