"""Reading, checking and changing treebanks."""
