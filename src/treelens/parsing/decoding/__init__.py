"""From scores to trees. `treelens.conventions` defines both."""
