"""Trains a tiny model on sentence pairs, with Hugging Face's Trainer: python train_huggingface.py FILE_OR_FOLDER OUT

The model starts at random and reads bytes, so nothing is downloaded. Use `from_pretrained` for a real one.
"""

import sys

from transformers import ByT5Tokenizer, T5Config, T5ForConditionalGeneration, Trainer, TrainingArguments

import tsv2h5

tokenizer = ByT5Tokenizer()
config = T5Config(vocab_size=len(tokenizer), d_model=32, d_ff=64, num_layers=1, num_heads=2, decoder_start_token_id=0)


def tokenize(rows):
    inputs, labels = ([row[name] for row in rows] for name in ("input", "labels"))
    batch = tokenizer(inputs, text_target=labels, padding=True, truncation=True, max_length=64, return_tensors="pt")
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    return batch


# A table is a dataset as it stands, and stays on disk. `to_huggingface()` would load it into memory.
train, test = tsv2h5.open(sys.argv[1]).split(0.01, seed=1)
# Without `remove_unused_columns=False`, the Trainer drops the text before `tokenize` sees it.
arguments = TrainingArguments(sys.argv[2], max_steps=10, remove_unused_columns=False, report_to="none")
trainer = Trainer(T5ForConditionalGeneration(config), arguments, tokenize, train_dataset=train, eval_dataset=test)
trainer.train()
print(f"Loss on {len(test)} held-out pairs: {trainer.evaluate()['eval_loss']:.2f}")
