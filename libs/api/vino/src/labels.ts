export const GROUP = 'airship.airshipit.org';

export const VINO_FINALIZER = 'vino.airshipit.org';

/** On a Vino's pods, hosts and Secrets, which are in another namespace and so cannot have it as their owner. */
export const NAME_LABEL = 'vino.airshipit.org/cr-name';
export const NAMESPACE_LABEL = 'vino.airshipit.org/cr-namespace';

/** On a node: the networks and VMs that vino-builder is to define there. */
export const VALUES_ANNOTATION = 'airshipit.org/vino.network-values';

/** On a node: the address of its VM bridge, as the first generation's labeler found it. */
export const GATEWAY_LABEL = 'airshipit.org/vino.nodebridgegw';

/** On a node: the Vino, as `namespace/name`, that has it. */
export const HOLDER_ANNOTATION = 'plinth.internal/vino';

/** On a node that a Vino with the agent has, and on that agent's pods: a digest of the Vino's namespace and name. */
export const ID_LABEL = 'plinth.internal/vino-id';

/** `true` on the DaemonSet, pods and hosts of a Vino that runs the agent. On a Vino, from a person, it asks for that. */
export const AGENT_ANNOTATION = 'plinth.internal/agent';

/** On a host: the node that runs its VM. */
export const NODE_ANNOTATION = 'plinth.internal/node';

/** On a host: its addresses and its node's, as they were last given to it. */
export const ADDRESSES_ANNOTATION = 'plinth.internal/addresses';

/** On a host: the UUID of its VM. While the host is in use it stays, so that a VM that was made again shows. */
export const VM_ANNOTATION = 'plinth.internal/vm-uuid';

/** On a pod: the VMs and credentials that it started with. */
export const STARTED_ANNOTATION = 'plinth.internal/started-with';

/** On a host, from a person: `true` lets it be deleted once it is not wanted, though it is in use or its node is absent. */
export const RELEASE_ANNOTATION = 'plinth.internal/release-host';

/** On a Vino, from a person: the code, from its status, of networks that take addresses from hosts in use. */
export const CONFIRM_ADDRESSES_ANNOTATION = 'plinth.internal/confirm-addresses';

/** The same, for a DaemonSet template that may remove their pods. */
export const CONFIRM_SCHEDULING_ANNOTATION = 'plinth.internal/confirm-scheduling';
