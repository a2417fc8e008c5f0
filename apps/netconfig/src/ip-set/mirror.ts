// The original gives each consumer an IPSet, and takes its hosts from that. So where it has left such sets, they are kept
// equal to their consumers. Otherwise going back to it would revive removed hosts, and free the addresses of new ones.
import {
  Client,
  consumerOwnerOf,
  IpSet,
  isConsumersIpSet,
  labelledOwner,
  LABELS,
  MIRROR_CONTROLLER,
  ownerLabels,
} from '@plinth/api-director';
import {
  controllerReference,
  isTerminating,
  labelOf,
  type Manifest,
  mergeMetadata,
  nameOf,
} from '@plinth/api-kubernetes';
import { awaiting, done, type Outcome, ready, waiting } from '@plinth/conditions';
import { beside, createIfAbsent, remove, type Step, update } from '@plinth/runtime';
import type { Claim } from '../demand/claims';

const roleOf = ({ consumer, role }: Claim) => (Client.is(consumer) ? consumer.metadata.name : role);

const mirrorName = (claim: Claim) => roleOf(claim).toLowerCase();

const isMirrored = ({ consumer, isOrphaned }: Claim) => !IpSet.is(consumer) && !isOrphaned;

function render(claim: Claim, live: IpSet | undefined): Manifest<IpSet> {
  const { consumer, hosts = [], subnets, vip, serviceVIP, addToPredictableIPs } = claim;
  const config = labelOf(consumer, LABELS.netConfig);
  const prefix = `${LABELS.subnet}/`;
  const labels = [
    ...Object.entries(live?.metadata.labels ?? {}).filter(([key]) => !key.startsWith(prefix)),
    ...[...subnets].map((subnet) => [prefix + subnet, 'true'] as const),
    ...Object.entries(ownerLabels(consumer, MIRROR_CONTROLLER)),
    ...(config ? [[LABELS.netConfig, config] as const] : []),
  ];
  // To block the owner's deletion would need a right on its finalizers.
  const owner = { ...controllerReference(consumer), blockOwnerDeletion: undefined };
  const isOwned = (live && consumerOwnerOf(live)?.uid === owner.uid) ?? false;
  const ours = { ...beside(consumer, mirrorName(claim)), ownerReferences: isOwned ? undefined : [owner] };
  return {
    metadata: { ...mergeMetadata(live?.metadata, ours), labels: Object.fromEntries(labels) },
    spec: {
      roleName: roleOf(claim),
      hostCount: hosts.length,
      networks: [...subnets],
      vip,
      serviceVIP,
      addToPredictableIPs,
    },
  };
}

/** Makes the sets of consumers that came after the takeover. `sets` are all those of the namespace. */
export function planNewMirrors(sets: readonly IpSet[], claims: readonly Claim[]): Step[] {
  if (!sets.some(isConsumersIpSet)) return [];
  const taken = new Set(sets.map(({ metadata }) => metadata.name));
  const lacking = claims.filter(
    (claim) =>
      isMirrored(claim) &&
      !isTerminating(claim.consumer) &&
      claim.hosts?.length &&
      claim.subnets.size > 0 &&
      !taken.has(mirrorName(claim)),
  );
  const byName = new Map(lacking.map((claim) => [mirrorName(claim), claim]));
  return [...byName].map(([name, claim]) => ({
    id: `mirror ${name}`,
    writes: [createIfAbsent(IpSet, render(claim, undefined), undefined)],
    outcome: done,
  }));
}

export interface MirrorPlan {
  readonly steps: readonly Step[];
  readonly hosts: NonNullable<IpSet['status']>['hosts'];
  readonly outcome: Outcome;
}

export function planMirror(set: IpSet, claims: readonly Claim[]): MirrorPlan {
  const { name = '', kind } = consumerOwnerOf(set) ?? { ...labelledOwner(set), kind: undefined };
  const ofOwner = claims.filter(
    (claim) =>
      isMirrored(claim) &&
      claim.consumer.metadata.name === name &&
      (kind ?? claim.consumer.kind) === claim.consumer.kind,
  );
  const claim = ofOwner.find((each) => mirrorName(each) === set.metadata.name);
  const stored = set.status?.hosts;
  if (!claim?.hosts || isTerminating(claim.consumer)) {
    const outcome = waiting(
      'OpenStackIPSetWaitingOnHosts',
      `it repeats the hosts of ${name}, which has named none`,
      {
        awaited: claim && awaiting(claim.consumer),
      },
    );
    const isObsolete = kind !== undefined && !claim && ofOwner.some(({ hosts }) => hosts);
    const writes = isObsolete ? [remove(IpSet, set)] : [];
    return { steps: [{ id: 'mirror', writes, outcome }], hosts: stored, outcome };
  }
  const hosts = claim.hosts.map(
    ({ hostname, hostRef = hostname, shown }) =>
      [hostname, { hostname, hostRef, ipaddresses: shown }] as const,
  );
  const outcome = ready('OpenStackIPSetProvisioned', `It repeats the hosts of ${nameOf(claim.consumer)}`);
  return {
    steps: [{ id: 'mirror', writes: [update(IpSet, render(claim, set), set)], outcome }],
    hosts: Object.fromEntries(hosts),
    outcome,
  };
}
