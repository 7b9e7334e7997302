/** The headings of `--help`. */
export const GROUPS = {
  main: "Get and prove a patch:",
  everyday: "Everyday:",
  runs: "More about a run:",
  jobs: "Jobs and agents:",
  upkeep: "Index, workers and upkeep:",
};
