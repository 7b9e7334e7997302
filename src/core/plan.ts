/** Where a task probably lives, found offline. */
export interface Plan {
  files: { path: string; reasons: string[] }[];
  unknowns: string[];
}

/** A model's reading of a task. */
export interface Analysis {
  summary: string;
  target_files: string[];
  symbols: string[];
  changes: string[];
  uncertainties: string[];
}

/** A piece of code that a model is shown. */
export interface Excerpt {
  path: string;
  symbol: string;
  start_line: number;
  end_line: number;
  text: string;
}

export interface Retrieval {
  task: string;
  /** Test output of the last attempt. */
  failure?: string;
  /** How many search results to start from. */
  limit: number;
}

/** Finds code in one pinned tree. */
export interface Retriever {
  plan(task: string): Promise<Plan>;
  context(retrieval: Retrieval): Promise<Excerpt[]>;
}
