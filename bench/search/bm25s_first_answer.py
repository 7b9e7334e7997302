"""Indexes the files named on stdin with bm25s, and answers one query."""

import sys

import bm25s

paths = sys.stdin.read().splitlines()
texts = [open(path, errors="replace").read() for path in paths]
index = bm25s.BM25()
index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
found, _ = index.retrieve(bm25s.tokenize(sys.argv[1], show_progress=False), k=1, show_progress=False)
print(paths[found[0][0]])
