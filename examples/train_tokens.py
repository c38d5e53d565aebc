"""Tokenises a column of text once, and trains from the ids: python train_tokens.py FILE_OR_FOLDER COLUMN TOKENS.h5

It needs the command tsv2h5 on PATH. The tokens here are bytes, so nothing is downloaded: put your tokenizer in `encode`.
"""

import os
import subprocess
import sys
import tempfile

import torch
from torch.nn.utils.rnn import pad_sequence

import tsv2h5

VOCABULARY, PADDING = 257, 256


def encode(text: str) -> list[int]:
    return list(text.encode())


def tokenise(source: str, column: str, output: str) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as ids:
        print("ids", file=ids)
        for row in tsv2h5.open(source, columns=[column]):
            print(encode(row[column]), file=ids)
        ids.flush()
        flags = ["--header", "--delimiter", "\t", "--type", "ids=list<int32>", "--compact"]
        subprocess.run(["tsv2h5", "convert", ids.name, "-o", output, *flags], check=True)


source, column, output = sys.argv[1:]
if not os.path.exists(output):
    tokenise(source, column, output)

# It predicts each token from the one before.
model = torch.nn.Sequential(torch.nn.Embedding(VOCABULARY, 32), torch.nn.Linear(32, VOCABULARY))
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
batches = tsv2h5.open(output).batches(32, shuffle=True)
for epoch in range(2):
    batches.set_epoch(epoch)
    for batch in batches:
        # Each cell is an array of its own length.
        ids = pad_sequence([torch.from_numpy(cell) for cell in batch["ids"]], True, PADDING).long()
        loss = torch.nn.functional.cross_entropy(model(ids[:, :-1]).transpose(1, 2), ids[:, 1:], ignore_index=PADDING)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print(f"Loss after epoch {epoch + 1}: {loss.item():.2f}")
