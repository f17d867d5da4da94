"""The workflow's plan and its jobs, which read files, call the library and write files."""
