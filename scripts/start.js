import { bootstrap } from "./bootstrap.js";

await bootstrap();
// npm runs scripts in the package's folder; relative paths belong to the folder where the user typed them.
process.chdir(process.env.INIT_CWD ?? ".");
const { main } = await import("../dist/command/main.js");
await main(process.argv.length > 2 ? process.argv.slice(2) : ["demo"]);
