// What a Vino has that cannot be made again, and what it waits for after a restore.
import { annotationOf, hasLabels } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import {
  HOLDER_ANNOTATION,
  IpPool,
  type NetworkSpec,
  NODE_ANNOTATION,
  type PoolEntry,
  type PoolSlice,
  type Vino,
} from '@plinth/api-vino';
import { awaiting, type Outcome, waiting } from '@plinth/conditions';
import { formatCidr, overlaps, parseCidr } from '@plinth/ipam';
import { parseMac } from '@plinth/mac';
import {
  checkRestore,
  type DurableState,
  stampedState,
  STATE_ANNOTATION,
  stateRef,
  type StateRef,
  WAITING_FOR_RESTORE,
} from '@plinth/runtime';
import type { Inputs } from './inputs';
import { hostOfKey } from './ledger/keys';
import type { Ledger } from './ledger/ledger';
import { DEFAULT_MAC_PREFIX } from './ledger/open';
import { authorityNameOf, isLabelledFor, keyOf, namePrefixOf } from './names';

/** The original recorded no owner. */
const isEntryOf = (vino: Vino) => {
  const key = keyOf(vino);
  const prefix = namePrefixOf(vino);
  return ({ owner, allocatedTo }: PoolEntry | PoolSlice) =>
    owner ? owner === key : allocatedTo.startsWith(prefix);
};

/** Pools are shared, so one of the right name may be another Vino's work, and lack this one's entries. */
const poolsOf = (vino: Vino, pools: readonly IpPool[]) =>
  pools.filter(({ spec }) => [...spec.allocatedIPs, ...(spec.allocatedRanges ?? [])].some(isEntryOf(vino)));

const subnetOf = (subnet = '') => {
  const cidr = parseCidr(subnet);
  return cidr && formatCidr(cidr);
};

/** The networks from which it takes addresses, and for which no pool has its entries. */
function networksWithoutPool(vino: Vino, pools: readonly IpPool[]): NetworkSpec[] {
  const { networks = [], nodes: sets = [] } = vino.spec;
  const ports = sets.flatMap(({ count, networkInterfaces = [] }) => (count ? networkInterfaces : []));
  const isUsed = ({ name, staticAllocationStart, dhcpAllocationStart }: NetworkSpec) =>
    Boolean(staticAllocationStart || dhcpAllocationStart) || ports.some(({ network }) => network === name);
  const found = poolsOf(vino, pools).map(({ spec }) => subnetOf(spec.subnet));
  return networks.filter((network) => isUsed(network) && !found.includes(subnetOf(network.subnet)));
}

/** What a backup from before stamps must hold, going by the spec and by the pools that have arrived. */
function unstampedState({ vino, pools, hosts }: Inputs): StateRef[] {
  const recorded = pools
    .flatMap(({ spec }) => spec.allocatedIPs.filter(({ owner }) => owner === keyOf(vino)))
    .flatMap(({ allocatedTo }) => hostOfKey(allocatedTo) ?? []);
  return [
    ...networksWithoutPool(vino, pools).map(({ subnet = '' }) => ({
      kind: IpPool.kind,
      name: `for ${subnet}`,
    })),
    ...recorded.filter((name) => !hosts.has(name)).map((name) => ({ kind: BareMetalHost.kind, name })),
  ];
}

export function stateOf(inputs: Inputs): DurableState {
  const { vino, pools, nodes } = inputs;
  const stamped = stampedState(vino);
  const hosts = [...inputs.hosts.values()].filter((host) => isLabelledFor(vino, host));
  const ours = poolsOf(vino, pools);
  const authority = inputs.secrets.get(authorityNameOf(vino)) ?? [];

  const usable = new Set(
    nodes
      .filter(
        (node) =>
          hasLabels(node, vino.spec.nodeSelector?.matchLabels) ||
          annotationOf(node, HOLDER_ANNOTATION) === keyOf(vino),
      )
      .map(({ metadata }) => metadata.name),
  );
  const absentNodes = hosts
    .flatMap((host) => annotationOf(host, NODE_ANNOTATION) ?? [])
    .filter((name) => !usable.has(name))
    .map((name) => ({ kind: 'Node', name: `${name} with the labels of nodeSelector` }));
  const namesakes = stamped
    .filter(({ kind, name }) => kind === IpPool.kind && pools.some(({ metadata }) => metadata.name === name))
    .filter(({ name }) => !ours.some(({ metadata }) => metadata.name === name))
    .map(({ name }) => ({ kind: "this Vino's entries in the existing IPPool", name }));
  // A Vino that has a status has already run in this cluster, so it does not count as newly restored.
  const isUnstamped =
    annotationOf(vino, STATE_ANNOTATION) === undefined ? vino.status === undefined : stamped.length === 0;
  return {
    present: [ours, hosts, authority].flat().map(stateRef),
    implied: [...namesakes, ...absentNodes, ...(isUnstamped ? unstampedState(inputs) : [])],
    showsRestore: isUnstamped && hosts.length > 0 && ours.length === 0,
  };
}

/** Whether its stamp has yet to take its UID. */
export const isBeingRestored = (vino: Vino): boolean =>
  annotationOf(vino, STATE_ANNOTATION) !== undefined && checkRestore(vino, { present: [] }).isRestored;

/**
 * A restore skips a pool whose name is taken, and only that pool knows which addresses are free. So nothing is issued
 * from the subnet or the MAC sequence of a pool that another Vino waits for.
 */
export function awaitedPoolProblem(
  { drafts }: Ledger,
  { restoredVinos, pools }: Inputs,
): Outcome | undefined {
  const growing = drafts.filter(({ entries, live, needsWriting }) =>
    live ? entries.length > live.spec.allocatedIPs.length : needsWriting,
  );
  for (const other of restoredVinos) {
    const stamped = stampedState(other);
    if (stamped.length > 0 && !stamped.some(({ kind }) => kind === IpPool.kind)) continue;
    for (const { subnet = '', macPrefix = '' } of networksWithoutPool(other, pools)) {
      const awaited = parseCidr(subnet);
      if (!awaited) continue;
      const firstMac = parseMac(macPrefix) ?? DEFAULT_MAC_PREFIX;
      if (growing.some(({ cidr, macs }) => (cidr && overlaps(cidr, awaited)) || macs?.first === firstMac))
        return waiting(
          WAITING_FOR_RESTORE,
          `Vino ${keyOf(other)} was restored and waits for the IPPool of ${formatCidr(awaited)}, whose addresses this Vino could issue again`,
          { remedy: 'restore that pool', awaited: awaiting(other) },
        );
    }
  }
  return undefined;
}
