# Snakemake loads this by itself. Keys decide what is stale (isogloss/provenance/keys.py), so its own triggers are off.
rerun-triggers: mtime
# Outputs are renamed into place when whole, and count only with a matching record.
keep-incomplete: true
ignore-incomplete: true
# One model's failure does not stop the others.
keep-going: true
# The default scheduler solves an integer program each round, which costs more than most jobs here.
scheduler: greedy
