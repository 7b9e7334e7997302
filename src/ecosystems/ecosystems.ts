import type { Ecosystem } from "../project/ecosystem.js";
import { go } from "./go/index.js";
import { node } from "./node/index.js";
import { python } from "./python/index.js";
import { rust } from "./rust/index.js";

export const ecosystems: readonly Ecosystem[] = [python, node, go, rust];
