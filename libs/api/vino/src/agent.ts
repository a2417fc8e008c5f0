// What vino-bmh, which renders the agent's pod, and the agent agree on.

export const AGENT_PORTS = { http: 8000, probes: 8001, https: 8002 };

/** Each of the first three has the same path on the node, in libvirt's pod and in the agent's. */
export const AGENT_PATHS = {
  state: '/var/lib/vino',
  /** Where the original's builder put its disks. */
  builderDisks: '/var/lib/libvirt/vino-pool',
  socket: '/run/vino',
  credentials: '/etc/vino/credentials',
  tls: '/etc/vino/tls',
};

/** The arguments of scrypt for a Hypervisor's `credentials`. */
export const CREDENTIAL_HASH = { bytes: 16, cost: 4096 };
