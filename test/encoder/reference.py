"""Answers with Hugging Face's own libraries, for comparison with the encoder.

Usage: reference.py ids FOLDER, or reference.py outputs NAME@REVISION,
with a JSON request on standard input.
"""

import base64
import importlib
import json
import os
import sys
from typing import Any

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1"}


def ids(folder: str, request: dict[str, Any]) -> object:
    """Tokenize each text, or each pair of texts."""
    library = importlib.import_module("tokenizers")
    tokenizer = library.Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.no_padding()
    tokenizer.enable_truncation(request["limit"])
    encodings = (tokenizer.encode(*texts) for texts in request["inputs"])
    return [{"ids": e.ids, "segments": e.type_ids} for e in encodings]


def outputs(pinned: str, request: dict[str, Any]) -> object:
    """Embed each text or score each pair, as little-endian floats in base 64."""
    library = importlib.import_module("sentence_transformers")
    # By name, because the library also wants files that the encoder does not download.
    name, revision = pinned.split("@")
    inputs = request["inputs"]
    if len(inputs[0]) == 2:
        logits = importlib.import_module("torch").nn.Identity()
        model = library.CrossEncoder(name, revision=revision, device="cpu")
        rows = model.predict(inputs, activation_fn=logits, batch_size=4)
    else:
        model = library.SentenceTransformer(name, revision=revision, device="cpu")
        texts = [text for (text,) in inputs]
        rows = model.encode(texts, normalize_embeddings=True, batch_size=4)
    return [base64.b64encode(row.astype("<f4").tobytes()).decode() for row in rows]


if __name__ == "__main__":
    answer = {"ids": ids, "outputs": outputs}[sys.argv[1]]
    json.dump(answer(sys.argv[2], json.load(sys.stdin.buffer)), sys.stdout)
