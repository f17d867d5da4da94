# The defaults that change under `papers: false`. The user's config is laid over these.
curves: {selection_sizes: [], ensemble_sizes: []}
methods: [weighted]
multilingual: {model: null, sources: []}
figures: {tree_languages: [], head_languages: [], overlap_languages: []}
reducibility: {languages: [], models: [], filter: none}
compared_models: []
ablation: {models: []}
