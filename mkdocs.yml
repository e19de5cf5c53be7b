# `make docs` builds the manual into site/. Paths start at the repository's root: see the hook.
site_name: isogloss
use_directory_urls: false  # so that the site opens from the disk
hooks: [scripts/mkdocs_hook.py]
theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from the network
  navigation_depth: 2
extra_css: [docs/style.css]

validation:  # under --strict, each warning fails the build
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

extra:
  outside_docs:
    - README.md
    - CHANGELOG.md
    - CONTRIBUTING.md
    - LICENSE
    - examples/loaded_model.ipynb
    - workflow/isogloss/report/glossary.md

nav:
  - Overview: README.md
  - Contents: docs/index.md
  - Tutorials:
      - docs/tutorial.md
      - docs/monitors.md
  - How-to guides:
      - docs/running.md
      - docs/cluster.md
      - docs/cost.md
      - docs/adding-a-language.md
      - docs/steering.md
      - docs/series.md
      - docs/atlas.md
      - docs/variants.md
      - docs/api.md
      - docs/paper.md
      - docs/audit.md
      - docs/extending.md
  - Reference:
      - docs/commands.md
      - docs/config.md
      - docs/api-reference.md
      - docs/outputs.md
      - docs/models.md
      - docs/data.md
      - workflow/isogloss/report/glossary.md
      - CHANGELOG.md
      - CONTRIBUTING.md
  - Method and findings:
      - docs/findings.md
      - docs/method.md
      - docs/controls.md
      - docs/words.md
      - docs/steering-method.md
      - docs/monitors-method.md
      - docs/atlas-method.md
      - docs/performance.md
