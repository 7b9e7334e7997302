import { ecosystems } from "./ecosystems.js";

export const packageManagers = ecosystems.flatMap((ecosystem) => ecosystem.managers);
