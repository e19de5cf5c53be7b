# Downloads, and reading word lists.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - huggingface_hub=1.32.0
  - langcodes=3.5.1
  - language-data=1.4.0
  - numpy=2.4.6
  - openpyxl=3.1.5
  - pooch=1.9.0
  - pyarrow-core=25.0.0
  - rapidfuzz=3.14.6
  - regex=2026.9.29
  - safetensors=0.8.0
  - webencodings=0.5.1
  - wordfreq=3.1.1
  - tqdm=4
  - libparquet=25.0.0
  - pip
  - pip:
      - gguf==0.19.0 # reads a monitor's vector
