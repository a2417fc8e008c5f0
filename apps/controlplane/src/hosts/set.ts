import {
  BackupRequest,
  type BaremetalSet,
  type ControlPlane,
  nameProblems,
  type VmSet,
} from '@plinth/api-director';
import { type ConfigMap, isNamespaceName, isTerminating, type Kind, Secret } from '@plinth/api-kubernetes';
import { done, listSome, type Outcome, ready, stalled, waiting } from '@plinth/conditions';
import { type Reader, type Step, update } from '@plinth/runtime';
import { beside } from '../common/children';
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

/** For what a teardown has no use for. All that it reads has to be confirmed, and any change starts that again. */
export const unlessDeleted = (set: HostSet, read: Reader): Reader => (isTerminating(set) ? NOTHING : read);

export async function gatherSet<T extends HostSet>(set: T, reader: Reader): Promise<SetInputs<T>> {
  const read = unlessDeleted(set, reader);
  const { namespace } = set.metadata;
  const [backups, rivals, markers, planes, networks, sshSecret, passwordSecret] = await Promise.all([
    read.list(BackupRequest, { namespace }),
    readRivals(read, set, [set.spec.roleName]),
    readOwnerlessMarkers(read, namespace),
    readPlanes(read, namespace),
    readNetworks(read, namespace, set.spec.networks ?? []),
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
  readonly faults?: readonly string[];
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
  const faults = [...nameProblems(set), ...specFaults(set.spec.roleName, count), ...(facts.faults ?? [])];
  if (faults.length > 0) return refuse(stalled('InvalidSpec', faults.join('; ')), wantsNothing);
  const clash =
    roleClash(set, set.spec.roleName, rivals) ?? orphanClash(set.spec.roleName, markers, [set, ...rivals]);
  if (clash) return refuse(clash, !hasMachines);
  const { value: networks, problem } = resolveNetworks(inputs, set.spec.networks ?? []);
  return problem ? refuse(problem, wantsNothing) : { networks, request: request(networks, heldSubnets) };
}

export function specFaults(roleName: string, count: number): string[] {
  return [
    ...(isNamespaceName(`${roleName.toLowerCase()}-${MAX_HOSTS - 1}`)
      ? []
      : [`roleName ${roleName} cannot start a hostname; use at most 59 letters, digits and hyphens`]),
    ...(count > MAX_HOSTS ? [`role ${roleName} asks for ${count} hosts; a set can have ${MAX_HOSTS}`] : []),
  ];
}

export interface Tally {
  /** The start of each reason. */
  readonly machine: 'VirtualMachine' | 'BaremetalHost';
  readonly count: number;
  readonly hosts: number;
  /** For each host that is not ready, a few words on how it stands. */
  readonly pending: readonly string[];
}

/** The state of a set that has no problem. */
export function progressOf({ machine, count, hosts, pending }: Tally): Outcome {
  const details = listSome(pending, 5, '; ');
  if (hosts > count)
    return inState(
      'Deprovisioning',
      waiting(`${machine}Deprovisioning`, `going from ${hosts} hosts to ${count}: ${details}`),
    );
  if (pending.length > 0) {
    const message = `${hosts - pending.length} of ${count} hosts are ready: ${details}`;
    return inState('Provisioning', waiting(`${machine}Provisioning`, message));
  }
  return count === 0
    ? inState('Empty', ready(`${machine}CountZero`, `No ${machine}s have been requested`))
    : ready(`${machine}Provisioned`, `All requested ${machine}s have been provisioned`);
}
