"""The workflow's jobs, which read files, call the library and write files."""
