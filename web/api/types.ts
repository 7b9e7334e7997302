import type { z } from "zod";
import type { CheckLogSchema, EventSchema, SuiteLogSchema, TestRowSchema } from "../../src/http/schemas/evidence.js";
import type { RepositorySchema, SearchAnswerSchema } from "../../src/http/schemas/repositories.js";
import type { OffersSchema, RunSchema, ServerGrantsSchema } from "../../src/http/schemas/runs.js";

export type Run = z.infer<typeof RunSchema>;
export type Attempt = Run["attempts"][number];
export type RunEvent = z.infer<typeof EventSchema>;
export type Offers = z.infer<typeof OffersSchema>;
export type TestRow = z.infer<typeof TestRowSchema>;
export type SuiteLog = z.infer<typeof SuiteLogSchema>;
export type CheckLog = z.infer<typeof CheckLogSchema>;
export type Repository = z.infer<typeof RepositorySchema>;
export type SearchAnswer = z.infer<typeof SearchAnswerSchema>;
export type ServerGrants = z.infer<typeof ServerGrantsSchema>;

export interface RunPage {
  runs: Run[];
  next: string | null;
}
