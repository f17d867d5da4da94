"""One folder for each analysis. Its `record.py` says what it runs and what it reports."""
