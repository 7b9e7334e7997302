// Apple's sandbox profile language. Of the rules that match, the last one decides.
import { unique } from "../../core/collections.js";
import { ancestors } from "../../core/paths.js";

/** Paths are real ones: seatbelt judges a file after it has followed links. */
export interface Policy {
  /** In order: a later one lies over an earlier one. */
  places: Array<{ path: string; writable: boolean }>;
  /** Where the command may make and reach Unix sockets. */
  root: string;
  network: boolean;
  /** There is only one loopback, so the ports that the host listens on are closed one by one. */
  closedPorts: number[];
  checksCertificates?: boolean;
  /** With these come pseudo-terminals. */
  macServices?: string[];
}

const SYSTEM_FILES = [
  ...["/bin", "/sbin", "/usr", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"],
  ...["/Library/Apple", "/Library/Developer/CommandLineTools", "/Library/Frameworks", "/Library/Java"],
  ...["/Library/Preferences/com.apple.dt.Xcode.plist", "/Library/Developer/PrivateFrameworks"],
  // Homebrew's programs load each other's libraries.
  ...["bin", "Cellar", "include", "lib", "opt", "share", "etc/ca-certificates", "etc/openssl@3"].map(
    (name) => `/opt/homebrew/${name}`,
  ),
  ...["hosts", "localtime", "protocols", "services", "ssl", "apache2/mime.types"].map((name) => `/private/etc/${name}`),
  ...["db/dyld", "db/timezone", "db/xcode_select_link", "select"].map((name) => `/private/var/${name}`),
  ...["/dev/random", "/dev/urandom"],
];
/** Homebrew on Intel keeps its services' data here. */
const PRIVATE_SYSTEM_FILES = ["/usr/local/var"];
const DEVICES = ["/dev/null", "/dev/zero", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/dtracehelper"];
const SYSTEM_LINKS = ["/etc", "/tmp", "/var"];
/** Not `kern.procargs2`, which gives the variables of the user's other processes. */
const SYSCTL_PREFIXES = [
  ...["hw.", "machdep.cpu.", "vm.loadavg", "sysctl.proc_translated", "net.routetable.", "kern.ipc.", "kern.os"],
  ...["kern.argmax", "kern.boottime", "kern.hostname", "kern.max", "kern.ngroups", "kern.usrstack", "kern.version"],
];
const SERVICES = [
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.notification_center",
  "com.apple.bsd.dirhelper",
];
/** Name look-up. */
const NETWORK_SERVICES = [
  "com.apple.dnssd.service",
  "com.apple.networkd",
  "com.apple.SystemConfiguration.configd",
  "com.apple.SystemConfiguration.DNSConfiguration",
];
const CERTIFICATE_SERVICES = ["com.apple.trustd", "com.apple.trustd.agent"];
/** The extension is on only those terminals that the sandbox itself has opened, and so not on the user's. */
const PSEUDO_TERMINALS = [
  "(allow pseudo-tty)",
  '(allow file-read* file-write* file-ioctl (literal "/dev/ptmx"))',
  '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))',
];

const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** A rule with no filter would match everything. */
function rule(head: string, filter: string, values: readonly string[]): string[] {
  return values.length === 0 ? [] : [`(${head} ${values.map((value) => `(${filter} ${quoted(value)})`).join(" ")})`];
}

function fileRules({ places }: Policy): string[] {
  const paths = places.map(({ path }) => path);
  const above = unique(paths.flatMap(ancestors));
  return [
    ...rule("allow file-read*", "literal", ["/"]),
    ...rule(
      "allow file-read-metadata",
      "literal",
      unique([...SYSTEM_LINKS, ...SYSTEM_FILES.flatMap(ancestors), ...above]),
    ),
    ...rule("allow file-read*", "subpath", [...SYSTEM_FILES, ...DEVICES]),
    ...rule("deny file-read*", "subpath", PRIVATE_SYSTEM_FILES),
    ...rule("allow file-write-data file-ioctl", "subpath", DEVICES),
    ...rule("allow file-read*", "subpath", paths),
    ...places.flatMap(({ path, writable }) =>
      rule(`${writable ? "allow" : "deny"} file-write* file-link`, "subpath", [path]),
    ),
    // Rules go by path, so a file that is moved, or whose folder is, would leave its rule behind.
    ...rule("deny file-write-unlink", "literal", unique([...above, ...paths])),
  ];
}

function networkRules({ root, network, closedPorts }: Policy): string[] {
  const sockets = rule("allow network-bind network-inbound network-outbound", "subpath", [root]);
  if (network) {
    return [
      ...sockets,
      ...rule("allow network-bind network-inbound", "local ip", ["*:*"]),
      ...rule("allow network-outbound", "remote ip", ["*:*"]),
      ...rule("allow network-outbound", "literal", ["/private/var/run/mDNSResponder"]),
      ...rule("allow file-read*", "literal", ["/private/etc/resolv.conf", "/private/var/run/resolv.conf"]),
      ...rule("allow mach-lookup", "global-name", NETWORK_SERVICES),
      "(allow system-socket)",
    ];
  }
  const closed = closedPorts.map((port) => `localhost:${port}`);
  return [
    ...sockets,
    ...rule("allow network-bind network-inbound", "local ip", ["localhost:*"]),
    ...rule("allow network-outbound", "remote ip", ["localhost:*"]),
    ...rule("deny network-outbound", "remote ip", closed),
  ];
}

export function profileOf(policy: Policy): string {
  const { checksCertificates, macServices } = policy;
  const services = [...SERVICES, ...(checksCertificates ? CERTIFICATE_SERVICES : []), ...(macServices ?? [])];
  return [
    "(version 1)",
    "(deny default)",
    "(allow process-exec process-fork file-map-executable ipc-posix-sem ipc-posix-shm*)",
    "(deny process-info*)",
    "(allow signal process-info* (target same-sandbox))",
    ...rule("allow sysctl-read", "sysctl-name-prefix", SYSCTL_PREFIXES),
    ...rule("allow mach-lookup", "global-name", services),
    ...(macServices ? PSEUDO_TERMINALS : []),
    ...fileRules(policy),
    ...networkRules(policy),
  ].join("\n");
}
