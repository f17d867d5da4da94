"""One module for each method, with its `fit` and its `load`; `treelens.registry` names them."""
