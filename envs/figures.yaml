# Figures from tables, and the report.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jinja2=3.1.6
  - langcodes=3.5.1
  - language-data=1.4.0
  - matplotlib-base=3.11.2
  - numpy=2.4.6
  - pandas=3.0.5
  - seaborn-base=0.13.2
