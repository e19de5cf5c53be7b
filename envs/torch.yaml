# Checkpoints, forward passes and sweeps.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - accelerate=1.13.0
  - numpy=2.4.6
  - peft=0.18.1
  - pytorch=2.13.0
  - safetensors=0.8.0
  - tokenizers=0.23.3
  - transformers=5.17.0
