import { expect, test } from "vitest";
import { currentIndex, openParser } from "../../src/app/search/warm-index.js";
import { importedBy } from "../../src/search/import-graph.js";
import { searchable } from "./shop.js";

/** Each file's text, and what it must be found to import. */
const FILES = {
  "src/pkg/__init__.py": ["from .core import run", "src/pkg/core.py"],
  "src/pkg/core.py": ["import os\nfrom pkg.sub import util", "src/pkg/sub/util.py"],
  "src/pkg/sub/util.py": ["from .. import VERSION", "src/pkg/__init__.py"],
  "web/app.ts": ['import "./lib/a.js"; import "./lib"; import "react";', "web/lib/a.ts", "web/lib/index.ts"],
  "web/lib/a.ts": ['import "../../index";', "index.js"],
  "web/lib/index.ts": ['import "@/app";', "web/app.ts"],
  "index.js": ['require("./missing");'],
  "cmd/main.go": ['package main\nimport ("fmt"; "example.com/x/money")', "money/add.go", "money/round.go"],
  "money/add.go": ["package money"],
  "money/round.go": ["package money"],
  "money/round_test.go": ["package money"],
  "one/src/lib.rs": ["mod walk;", "one/src/walk/mod.rs"],
  "one/src/walk/mod.rs": ["fn f() {}"],
  "two/src/lib.rs": ["use crate::walk::Walker;", "two/src/walk.rs"],
  "two/src/walk.rs": ["struct Walker;"],
  "java/shop/Cart.java": ["import static shop.Tax.rate;", "java/shop/Tax.java"],
  "java/shop/Tax.java": ["class Tax {}"],
  "c/main.c": ['#include "list.h"', "c/include/list.h"],
  "c/include/list.h": ["int size;"],
  "app/Http/Home.php": ["<?php use App\\Models\\User;", "app/Models/User.php"],
  "app/Models/User.php": ["<?php class User {}"],
};

test("imports resolve to the repository's own files, and to the nearest of several", async () => {
  const entries = Object.entries(FILES);
  await using shop = await searchable(Object.fromEntries(entries.map(([path, [text]]) => [path, `${text}\n`])));
  const { index } = await currentIndex(shop.app);
  await using parser = openParser(shop.app, index);
  const files = await parser.parse(index.files);

  const found = files.map((file) => [file.path, importedBy(file, index.byModuleEnd()).map(({ path }) => path)]);

  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(entries.map(([path, [, ...to]]) => [path, to])));
});
