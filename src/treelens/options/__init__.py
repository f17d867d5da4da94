"""Every option, declared once. Python's keywords, the flags and the config's keys follow."""
