"""From plain text to sentences and words, and from a table's file to its cells."""
