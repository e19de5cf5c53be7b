"""One module for each rule: read, call, write."""

import gc
import os

# Importing torch or seaborn makes a million objects and no garbage, and hunting for it slows each job.
gc.set_threshold(500_000)
# Large tensors come and go, and with small pages the kernel spends seconds mapping them.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
