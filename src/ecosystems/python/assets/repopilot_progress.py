"""Keeps one small file up to date with how many tests are done, and which are running."""

import json
import os


class Progress:
    def __init__(self, events):
        path = os.path.join(os.path.dirname(events), "progress")
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        # Tests may replace these.
        self.pwrite, self.dumps = os.pwrite, json.dumps
        self.total = self.done = 0
        self.running = []

    def start(self, test):
        self.running.append(test)
        self.write()

    def finish(self, test):
        self.running = [each for each in self.running if each != test]
        self.done += 1
        self.write()

    def write(self):
        """Only the first line counts, so the rest of a longer one may stay."""
        line = self.dumps({"done": self.done, "total": self.total, "running": self.running}) + "\n"
        self.pwrite(self.descriptor, line.encode(), 0)
