"""Loading, identifying and running models."""

import os

# torch reads this once. Huge pages spare it the page faults of each batch's large buffers.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
