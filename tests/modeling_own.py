"""A masked model with the habits of LTG-BERT's and GPT-BERT's code.

It computes a buffer in `__init__` that it does not save, has no `get_output_embeddings`, and keeps
its states with the position first.
"""

import torch
from torch import nn
from transformers import PretrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, MaskedLMOutput

WIDTH, HEADS, LAYERS, WINDOW = 32, 2, 2, 64


class OwnConfig(PretrainedConfig):
    model_type = "own"

    def __init__(self, vocab_size=8, **options):
        super().__init__(**options)
        self.vocab_size, self.hidden_size = vocab_size, WIDTH
        self.num_attention_heads, self.num_hidden_layers = HEADS, LAYERS
        self.max_position_embeddings = WINDOW


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.inputs, self.output = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.by_offset = nn.Parameter(torch.randn(HEADS, 2 * WINDOW))
        places = torch.arange(WINDOW)
        self.register_buffer("offsets", places[:, None] - places + WINDOW, persistent=False)

    def forward(self, states, mask):
        length = len(states)
        query, key, value = self.inputs(states).unflatten(2, (3, HEADS, -1)).permute(2, 1, 3, 0, 4)
        scores = query @ key.mT / 4 + self.by_offset[:, self.offsets[:length, :length]]
        attention = scores.masked_fill(mask[:, None, None] == 0, -torch.inf).softmax(-1)
        return self.output((attention @ value).permute(2, 0, 1, 3).flatten(2)), attention


class OwnModel(PreTrainedModel):
    config_class = OwnConfig

    def __init__(self, config):
        super().__init__(config)
        self.embedding = nn.Embedding(config.vocab_size, WIDTH)
        self.layers = nn.ModuleList(Attention() for _ in range(LAYERS))

    def get_input_embeddings(self):
        return self.embedding

    def encode(self, input_ids, attention_mask):
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        states, attentions = [self.embedding(input_ids.T)], []
        for layer in self.layers:
            added, attention = layer(states[-1], mask)
            states.append(states[-1] + added)
            attentions.append(attention)
        return [each.transpose(0, 1) for each in states], attentions

    def forward(self, input_ids, attention_mask=None, **_):
        states, attentions = self.encode(input_ids, attention_mask)
        return BaseModelOutput(states[-1], states, attentions)


class OwnForMaskedLM(OwnModel):
    def __init__(self, config):
        super().__init__(config)
        self.classifier = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, config.vocab_size))

    def forward(self, input_ids, attention_mask=None, **_):
        states, attentions = self.encode(input_ids, attention_mask)
        return MaskedLMOutput(None, self.classifier(states[-1]), states, attentions)
