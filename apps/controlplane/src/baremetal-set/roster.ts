import { type BaremetalSet, LABELS } from '@plinth/api-director';
import { labelOf, nameOf, own } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import type { WithDefaults } from '@plinth/api-schema';
import { listSome, type Outcome, stalled, waiting } from '@plinth/conditions';
import { DELETE_MARK, UNASSIGNED } from '../common/names';
import { inState } from '../common/status';
import { filledUp, isMarked, trimmed } from '../hosts/entries';
import { type Inputs, isClaimedBy } from './gather';
import { isCandidate } from './hardware';

/**
 * A hostname, and how it stands with its machine. A machine is `chosen` in the status before it is claimed, and its
 * mark is stored there before it is unclaimed. So two processes of one set agree on the machine, and after a crash a
 * machine that was unclaimed can be told from one that was lost.
 */
export type Slot = { readonly hostname: string } & (
  | { readonly stage: 'empty' | 'lost'; readonly machine?: undefined }
  | {
      readonly stage: 'chosen' | 'claiming' | 'held' | 'leaving' | 'unclaiming';
      readonly machine: BareMetalHost;
    }
);

export interface Roster {
  readonly slots: readonly Slot[];
  readonly problems: readonly Outcome[];
}

export interface RosterInputs {
  readonly set: WithDefaults<typeof BaremetalSet>;
  readonly machines: readonly BareMetalHost[];
  readonly hostNamespace: string;
}

const INSUFFICIENT = 'Insufficient availability';

/** `reserved` stands in for the status of a set that has none. */
export function rosterOf(inputs: RosterInputs, reserved: readonly string[]): Roster {
  const { set, machines, hostNamespace } = inputs;
  const { roleName, count } = set.spec;
  const stored = set.status?.baremetalHosts;
  const entry = (hostname: string) => own(stored, hostname);
  const { held, strays } = heldMachines(inputs);
  const known = [...(stored ? Object.keys(stored) : reserved), ...held.keys()];

  // Only a claimed machine's entry has a provisioning state.
  const isLost = (hostname: string) =>
    !held.has(hostname) &&
    (entry(hostname)?.hostRef ?? UNASSIGNED) !== UNASSIGNED &&
    Boolean(entry(hostname)?.provisioningState);
  const isSettled = strays.length === 0 && !known.some(isLost);
  const firstToGo = [
    (hostname: string) => isLost(hostname) && entry(hostname)?.annotatedForDeletion === true,
    (hostname: string) => !held.has(hostname) && !isLost(hostname),
    isLost,
  ];
  const hostnames = firstToGo.reduce(
    (left, isSpare) => trimmed(left, count, isSpare),
    filledUp(known, roleName, isSettled ? count : 0),
  );

  const surplus = hostnames.length - count;
  const marked = machines.filter((host) => isClaimedBy(host, set) && isMarked(host));
  const leaving = new Set(strays.length === 0 ? marked.slice(0, Math.max(0, surplus)) : []);
  const candidates = new Map(
    machines.filter((host) => isSettled && isCandidate(host, set)).map((host) => [host.metadata.name, host]),
  );
  const take = (name: string | undefined) => {
    const machine = candidates.get(name ?? '');
    if (machine) candidates.delete(machine.metadata.name);
    return machine;
  };
  const chosen = new Map(
    hostnames.filter((name) => !held.has(name)).map((name) => [name, take(entry(name)?.hostRef)]),
  );

  const slots = hostnames.map((hostname): Slot => {
    const machine = held.get(hostname);
    const claimable = chosen.get(hostname);
    if (machine && !leaving.has(machine)) return { hostname, stage: 'held', machine };
    if (machine)
      return { hostname, stage: entry(hostname)?.annotatedForDeletion ? 'unclaiming' : 'leaving', machine };
    if (isLost(hostname)) return { hostname, stage: 'lost' };
    if (claimable) return { hostname, stage: 'claiming', machine: claimable };
    const next = take(candidates.keys().next().value);
    return next ? { hostname, stage: 'chosen', machine: next } : { hostname, stage: 'empty' };
  });

  const inStage = (wanted: Slot['stage']) =>
    slots.filter(({ stage }) => stage === wanted).map(({ hostname }) => hostname);
  const lost = inStage('lost');
  const empty = inStage('empty');
  const problems: Outcome[] = [];
  if (strays.length > 0) {
    const cause = `${listSome(strays.map(nameOf))} is claimed, but has no hostname of its own`;
    problems.push(stalled('BaremetalHostError', cause, { remedy: `label it ${LABELS.hostname}=<hostname>` }));
  }
  const [firstLost] = lost;
  if (firstLost !== undefined) {
    const machineOf = (hostname: string) => entry(hostname)?.hostRef ?? '';
    const names = listSome(lost.map((hostname) => `${machineOf(hostname)} (${hostname})`));
    const cause = `BareMetalHost ${names} is gone from ${hostNamespace}, or its consumerRef no longer names this set`;
    const remedy = `restore it, or lower count by ${lost.length} to give it up`;
    const awaited = { kind: BareMetalHost.kind, namespace: hostNamespace, name: machineOf(firstLost) };
    problems.push(stalled('BaremetalHostNotFound', cause, { remedy, awaited }));
  }
  const field = 'spec.count';
  if (surplus > marked.length) {
    const names = listSome(
      [...held.values()].filter((host) => !isMarked(host)).map(({ metadata }) => metadata.name),
    );
    const cause = `going from ${hostnames.length} hosts to ${count} needs ${surplus - marked.length} more marked for deletion`;
    const remedy = `annotate that many of the BareMetalHosts ${names} in ${hostNamespace} with ${DELETE_MARK}=true, or raise count`;
    problems.push(
      inState(
        INSUFFICIENT,
        stalled('BaremetalSetScaleDownInsufficientAnnotatedHosts', cause, { remedy, field }),
      ),
    );
  }
  if (isSettled && empty.length > 0) {
    const cause = `there is no machine for ${listSome(empty)}: ${hostNamespace} has no more BareMetalHosts that are available, offline, unclaimed, and match bmhLabelSelector and hardwareReqs`;
    const remedy = `add ${empty.length}, or lower count`;
    problems.push(
      inState(INSUFFICIENT, waiting('BaremetalSetScaleUpInsufficientHosts', cause, { remedy, field })),
    );
  }
  return { slots, problems };
}

/** The claimed machines by hostname: the one that the status gives them, else the one on their label. */
export function heldMachines({ set, machines }: Pick<Inputs, 'set' | 'machines'>) {
  const recorded = new Map(
    Object.entries(set.status?.baremetalHosts ?? {}).map(([hostname, { hostRef }]) => [hostRef, hostname]),
  );
  const claimed = machines.filter((host) => isClaimedBy(host, set));
  const isRecorded = ({ metadata }: BareMetalHost) => Number(recorded.has(metadata.name));
  const held = new Map<string, BareMetalHost>();
  const strays: BareMetalHost[] = [];
  for (const host of claimed.sort((a, b) => isRecorded(b) - isRecorded(a))) {
    const hostname = recorded.get(host.metadata.name) ?? labelOf(host, LABELS.hostname);
    if (hostname && !held.has(hostname)) held.set(hostname, host);
    else strays.push(host);
  }
  return { held, strays };
}
