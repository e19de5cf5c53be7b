"""One module for each rule: read, call, write."""

import gc

# Importing torch or seaborn makes a million objects and no garbage, and hunting for it slows each job.
gc.set_threshold(500_000)
