"""A program that reads instances' words as JSON, and prints their POS tags as one JSON list."""

import json
import os
import sys


def main(model: str) -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # on a site, this must not slow the scoring
    # spaCy's thinc imports torch if it can, which takes seconds. The tagger does not use it.
    sys.modules["torch"] = None  # type: ignore[assignment]
    import spacy
    from spacy.tokens import Doc

    tagger = spacy.load(model, exclude=["parser", "senter", "ner", "lemmatizer", "attribute_ruler"])
    docs = tagger.pipe((Doc(tagger.vocab, words) for words in json.load(sys.stdin)), batch_size=32)
    json.dump([token.tag_ for doc in docs for token in doc], sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
