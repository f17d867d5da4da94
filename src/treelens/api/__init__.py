"""The public Python interface; `treelens` itself exports all of it."""
