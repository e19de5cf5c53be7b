# Figures from tables.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - matplotlib-base=3.11.2
  - numpy=2.4.6
  - pandas=3.0.5
  - seaborn-base=0.13.2
