"""Defaults that the library, the command line and the workflow share."""

SELECTION_SENTENCES = 1000
ENSEMBLE_SIZE = 4
PRECISION = "float32"
START = "auto"
DEVICE = "auto"
DEVICE_PATTERN = r"auto|cpu|cuda(:\d{1,2})?|mps"

MAX_SENTENCE_WORDS = 1000
# Of a decompressed file. The largest UD treebanks have under four million words.
MAX_FILE_BYTES = 10**9
MAX_FILE_LINES = 30_000_000
MAX_LINE_BYTES = 10**7

REDUCIBILITY_LAYERS = (-4, -3, -2, -1)
REDUCIBILITY_EXPONENT = 0.3
PHRASE_SENTENCE_WORDS = 60


CACHE_GIGABYTES = 5
EXPLORER_ATTENTION_MB = 16
