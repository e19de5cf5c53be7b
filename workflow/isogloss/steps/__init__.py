"""One module for each rule: read, call, write."""

import gc

# Importing torch or seaborn makes a million objects and no garbage. Looking for it so often costs a second a job.
gc.set_threshold(500_000)
