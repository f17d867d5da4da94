"""Train a tiny BERT from scratch, for a series of checkpoints: `train_series.py OUTPUT
TREEBANK...`.

It learns to fill in masked words on the treebanks' text, for a few minutes on a CPU. OUTPUT then
holds the final model and the Trainer's `checkpoint-N` folders, from step 0 on.
"""

import sys
from pathlib import Path

import transformers as hf

import treelens

STEPS, SAVE_EVERY = 2400, 400


def train(output: Path, treebanks: list[str]) -> None:
    texts = [" ".join(tree.words) for path in treebanks for tree in treelens.read(path)]
    base = hf.AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    tokenizer = base.train_new_from_iterator(texts, vocab_size=1500)
    hf.set_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
    dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    config = hf.BertConfig(vocab_size=len(tokenizer), num_attention_heads=4, **sizes, **dropout)
    trainer = hf.Trainer(
        hf.BertForMaskedLM(config),
        hf.TrainingArguments(
            output,
            max_steps=STEPS,
            save_steps=SAVE_EVERY,
            per_device_train_batch_size=32,
            learning_rate=3e-3,
            warmup_steps=100,
            report_to=[],
        ),
        data_collator=hf.DataCollatorForLanguageModeling(tokenizer, mlm_probability=0.25),
        train_dataset=[tokenizer(text, truncation=True, max_length=32) for text in texts],
        processing_class=tokenizer,
    )
    trainer.save_model(output / "checkpoint-0")
    trainer.train()
    trainer.save_model(output)


if __name__ == "__main__":
    train(Path(sys.argv[1]), sys.argv[2:])
