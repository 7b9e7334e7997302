// node relay.cjs FOLDER PORT...
// Runs in a sandbox. Passes each connection to a loopback port on to the Unix socket of that name, and prints when it is ready.
const { once } = require("node:events");
const { connect, createServer } = require("node:net");

const [folder, ...ports] = process.argv.slice(2);
// An agent may clear up with `pkill node`.
process.title = "relay";

function relay(port) {
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const target = connect({ path: `${folder}/${port}`, allowHalfOpen: true });
    client.on("error", () => {}).on("close", () => target.destroySoon());
    client.pipe(target.on("error", () => client.destroy())).pipe(client);
  });
  return once(server.listen(Number(port), "127.0.0.1"), "listening");
}

Promise.all(ports.map(relay)).then(
  () => console.log("ready"),
  ({ message }) => {
    console.error(message);
    process.exit(1);
  },
);
