"""From attention to a score for each arc."""
