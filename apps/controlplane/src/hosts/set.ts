import {
  BackupRequest,
  type BaremetalSet,
  type ControlPlane,
  nameProblems,
  VmSet,
} from '@plinth/api-director';
import { type ConfigMap, isNamespaceName, isTerminating, type Kind, Secret } from '@plinth/api-kubernetes';
import {
  type Cause,
  done,
  introducedBy,
  type Outcome,
  ready,
  stalled,
  summarize,
  waiting,
} from '@plinth/conditions';
import { beside, type Reader, type Step, update } from '@plinth/runtime';
import { type HostPlan, inState, reporting } from '../common/status';
import { requestLabels } from './addresses';
import type { HostMap } from './entries';
import { type Network, type NetworkInputs, readNetworks, resolveNetworks } from './networks';
import {
  type Consumer,
  orphanClash,
  readOwnerlessMarkers,
  readPlanes,
  readRivals,
  roleClash,
} from './rivals';

// What a VMSet and a BaremetalSet have in common.

/** A status holds about this many hosts within the size that Kubernetes allows an object. */
export const MAX_HOSTS = 1000;

export type HostSet = VmSet | BaremetalSet;

export interface SetInputs<T extends HostSet> extends NetworkInputs {
  readonly set: T;
  readonly backups: readonly BackupRequest[];
  readonly rivals: readonly Consumer[];
  readonly markers: readonly ConfigMap[];
  readonly planes: readonly ControlPlane[];
  readonly sshSecret: Secret | undefined;
  readonly passwordSecret: Secret | undefined;
}

const NOTHING: Reader = {
  get: () => Promise.resolve(undefined),
  list: () => Promise.resolve([]),
  isInstalled: () => false,
};

/** Finds nothing during deletion. A teardown's reads must all be confirmed, so it reads only what it needs. */
export const unlessDeleted = (set: HostSet, read: Reader): Reader => (isTerminating(set) ? NOTHING : read);

export async function gatherSet<T extends HostSet>(set: T, reader: Reader): Promise<SetInputs<T>> {
  const read = unlessDeleted(set, reader);
  const { namespace } = set.metadata;
  const [backups, rivals, markers, planes, networks, sshSecret, passwordSecret] = await Promise.all([
    read.list(BackupRequest, { namespace }),
    readRivals(read, set, [set.spec.roleName]),
    readOwnerlessMarkers(read, namespace),
    readPlanes(read, namespace),
    readNetworks(read, namespace, set.spec.networks ?? [], set.spec.roleName),
    read.get(Secret, beside(set, set.spec.deploymentSSHSecret)),
    read.get(Secret, beside(set, set.spec.passwordSecret)),
  ]);
  return { set, backups, rivals, markers, planes, ...networks, sshSecret, passwordSecret };
}

export interface SetPlan extends HostPlan {
  readonly readyCount: number;
}

/** What `admit` needs to know of a set, whichever kind it is. */
export interface SetFacts<T extends HostSet> {
  readonly kind: Kind<T>;
  readonly count: number;
  readonly stored: HostMap | undefined;
  readonly hasMachines: boolean;
  /** The subnets on which its machines have addresses, whatever the spec says. */
  readonly heldSubnets: readonly string[];
  readonly readyCount: number;
  /** Faults of the spec that only this kind can have. */
  readonly faults?: readonly Outcome[];
}

export type Admission =
  { readonly refusal: SetPlan } | { readonly networks: Network[]; readonly request: Step };

/** A set may ask for addresses once its spec is sound, its role is its own and its networks exist. */
export function admit<T extends HostSet>(inputs: SetInputs<T>, facts: SetFacts<T>): Admission {
  const { set, rivals, markers } = inputs;
  const { kind, count, stored, hasMachines, heldSubnets, readyCount } = facts;
  const request = (networks: readonly Network[], held?: readonly string[]): Step => ({
    id: 'request',
    writes: [
      update(
        kind,
        { ...set, metadata: { ...set.metadata, labels: requestLabels(set, networks, held) } },
        set,
      ),
    ],
    outcome: done,
  });
  const refuse = (problem: Outcome, withdraws: boolean): Admission => ({
    refusal: {
      steps: [...(withdraws ? [request([])] : []), ...reporting([problem])],
      irreversible: withdraws && Object.keys(stored ?? {}).length > 0,
      hosts: withdraws ? {} : stored,
      progress: problem,
      readyCount,
    },
  });

  const wantsNothing = count === 0 && !hasMachines;
  const countField = VmSet.is(set) ? 'vmCount' : 'count';
  const faults = [
    ...nameProblems(set),
    ...specFaults(set.spec.roleName, count, 'spec', countField),
    ...(facts.faults ?? []),
  ];
  if (faults.length > 0) return refuse(summarize(faults), wantsNothing);
  const clash =
    roleClash(set, set.spec.roleName, rivals) ?? orphanClash(set.spec.roleName, markers, [set, ...rivals]);
  if (clash) return refuse(clash, !hasMachines);
  const { value: networks, problem } = resolveNetworks(inputs, set.spec.networks ?? []);
  return problem ? refuse(problem, wantsNothing) : { networks, request: request(networks, heldSubnets) };
}

/** `path` is where the role stands in its object. */
export function specFaults(roleName: string, count: number, path: string, countField: string): Outcome[] {
  const faults: Outcome[] = [];
  if (!isNamespaceName(`${roleName.toLowerCase()}-${MAX_HOSTS - 1}`))
    faults.push(
      stalled('InvalidSpec', `roleName ${roleName} cannot start a hostname`, {
        remedy: 'use at most 59 letters, digits and hyphens',
        field: `${path}.roleName`,
      }),
    );
  if (count > MAX_HOSTS)
    faults.push(
      stalled('InvalidSpec', `role ${roleName} asks for ${count} hosts; a set can have ${MAX_HOSTS}`, {
        field: `${path}.${countField}`,
      }),
    );
  return faults;
}

/** Why one host is not ready. */
export type PendingHost = Pick<Cause, 'cause' | 'awaited'>;

export interface Tally {
  /** The start of each reason. */
  readonly machine: 'VirtualMachine' | 'BaremetalHost';
  readonly count: number;
  readonly hosts: number;
  readonly pending: readonly PendingHost[];
}

/** The state of a set that has no problem. */
export function progressOf({ machine, count, hosts, pending }: Tally): Outcome {
  const inProgress = (state: string, tally: string) => {
    const reason = machine + state;
    const waits = pending.map(({ cause, awaited }) => waiting(reason, cause, { awaited }));
    return inState(
      state,
      waits.length > 0 ? introducedBy(`${tally}: `, summarize(waits)) : waiting(reason, tally),
    );
  };
  if (hosts > count) return inProgress('Deprovisioning', `going from ${hosts} hosts to ${count}`);
  if (pending.length > 0)
    return inProgress('Provisioning', `${hosts - pending.length} of ${count} hosts are ready`);
  return count === 0
    ? inState('Empty', ready(`${machine}CountZero`, `No ${machine}s have been requested`))
    : ready(`${machine}Provisioned`, `All requested ${machine}s have been provisioned`);
}
