# Tokens, pairs, directions and tables.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - langdetect=1.0.9
  - numpy=2.4.6
  - pulp=3.3.2
  - safetensors=0.8.0
  - rapidfuzz=3.14.6
  - scipy=1.18.1
  - tokenizers=0.23.3
