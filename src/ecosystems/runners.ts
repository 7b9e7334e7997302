import { ecosystems } from "./ecosystems.js";

export const runners = ecosystems.flatMap((ecosystem) => ecosystem.runners);
