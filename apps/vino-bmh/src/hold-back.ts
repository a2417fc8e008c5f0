// A change that would take something from a host in use may be a typo. Such a spec is refused whole, so that nothing
// has to be undone when it is corrected.
import {
  annotationOf,
  type DaemonSet,
  digest,
  hasLabels,
  jsonEqual,
  type Labels,
  type PodSpec,
} from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import {
  ADDRESSES_ANNOTATION,
  CONFIRM_ADDRESSES_ANNOTATION,
  CONFIRM_SCHEDULING_ANNOTATION,
  HOLDER_ANNOTATION,
  type Hypervisor,
  RELEASE_ANNOTATION,
  type Vino,
} from '@plinth/api-vino';
import { listSome, type Outcome, stalled } from '@plinth/conditions';
import { bridgeNameOf } from './agent/bridges';
import { describeUse, isInUse, isProtected } from './in-use';
import type { Inputs } from './inputs';
import type { Addressing } from './ledger/addressing';
import { identityOf } from './ledger/ledger';
import { publishedOn, publishedOnHost } from './ledger/published';
import { keyOf } from './names';
import { daemonSetOf, selectorIn } from './sites/rivals';
import type { Survey } from './sites/survey';

const CODE_LENGTH = 8;

export const HOW_TO_FREE_HOSTS = `deprovision each host and release it in its consumer, or give it the annotation ${RELEASE_ANNOTATION}=true`;

const listUses = (hosts: readonly BareMetalHost[]) => listSome(hosts.map(describeUse), 3);

const podOf = (daemonSet: DaemonSet | undefined) => daemonSet?.spec?.template.spec;

/** The hosts on the nodes whose pods `selector` would remove. */
export function hostsDroppedBy(selector: Labels, { hostsByNode }: Survey, inputs: Inputs): BareMetalHost[] {
  const live = daemonSetOf(inputs.vino, inputs);
  const before = live && selectorIn(live);
  return inputs.nodes
    .filter((node) => before && hasLabels(node, before) && !hasLabels(node, selector))
    .flatMap(({ metadata }) => hostsByNode.get(metadata.name) ?? []);
}

const heldBack = (field: string, because: string, remedy: string): Outcome =>
  stalled('ChangeHeldBack', `the spec is held back, because ${because}`, { remedy, field });

export function selectorProblem(selector: Labels, survey: Survey, inputs: Inputs): Outcome | undefined {
  const held = hostsDroppedBy(selector, survey, inputs).filter(isProtected);
  if (held.length === 0) return undefined;
  return heldBack(
    'spec.nodeSelector',
    `the new nodeSelector drops the node of ${listUses(held)}`,
    `correct nodeSelector, or ${HOW_TO_FREE_HOSTS}`,
  );
}

export function setsProblem({ sites, contested, hostsByNode }: Survey): Outcome | undefined {
  const held = [...sites, ...contested.keys()].flatMap(({ name, hostNames }) =>
    (hostsByNode.get(name) ?? []).filter(
      (host) => isProtected(host) && !hostNames.includes(host.metadata.name),
    ),
  );
  if (held.length === 0) return undefined;
  return heldBack(
    'spec.nodes',
    `no set's name and count include ${listUses(held)} any more`,
    `correct spec.nodes, or ${HOW_TO_FREE_HOSTS}`,
  );
}

/**
 * The annotation that would confirm `change`, as `key=code`, unless the Vino has it. The code is a digest of the
 * change, so an annotation that was left on confirms no later one.
 */
function missingConfirmation(vino: Vino, annotation: string, change: unknown): string | undefined {
  const code = digest(change).slice(0, CODE_LENGTH);
  return annotationOf(vino, annotation) === code ? undefined : `${annotation}=${code}`;
}

const requiredAffinityOf = ({ affinity }: PodSpec) =>
  affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;

/** Whatever its update strategy, a DaemonSet removes the pods that its affinity or tolerations no longer allow. */
export function schedulingProblem(
  next: PodSpec,
  { hostsByNode }: Survey,
  inputs: Inputs,
): Outcome | undefined {
  const live = podOf(daemonSetOf(inputs.vino, inputs));
  const held = [...hostsByNode.values()].flat().filter(isProtected);
  if (!live || held.length === 0) return undefined;
  const affinity = requiredAffinityOf(next);
  const { tolerations = [] } = next;
  const isNarrower =
    (affinity !== undefined && !jsonEqual(affinity, requiredAffinityOf(live))) ||
    live.tolerations?.some((old) => !tolerations.some((toleration) => jsonEqual(toleration, old)));
  const confirmation = missingConfirmation(inputs.vino, CONFIRM_SCHEDULING_ANNOTATION, {
    affinity,
    tolerations,
  });
  if (!isNarrower || !confirmation) return undefined;
  return heldBack(
    'spec.daemonSetOptions',
    `the DaemonSet's new node affinity or tolerations could remove the pod of ${listUses(held)}`,
    `correct the template or spec.daemonSetOptions, or give this Vino the annotation ${confirmation}`,
  );
}

/** The node's addresses on the VM's bridges. A machine can use a second subnet there without an interface for it. */
function addressesBeside(vm: string, { spec }: Hypervisor): string[] {
  const ports = spec.vms.find(({ name }) => name === vm)?.interfaces ?? [];
  return spec.bridges
    .filter(({ name }) => ports.some(({ bridge }) => bridge === name))
    .flatMap(({ addresses }) => addresses.map((address) => address.replace(/\/\d+$/, '')));
}

/** The addresses that a node's hosts in use, or the bridges behind them, have now and would not have afterwards. */
function lostAddresses(
  { site, networks, hosts }: Addressing,
  { vino, hosts: live, records }: Inputs,
): string[] {
  const holder = annotationOf(site.node, HOLDER_ANNOTATION) ?? keyOf(vino);
  const onNode = holder === keyOf(vino) ? publishedOn(site.node) : undefined;
  const ofNode = networks.flatMap(({ bridge, slice }) => [bridge?.ip, bridge?.mac, slice?.start]);

  return hosts.flatMap(({ name, vm, ports }) => {
    const host = live.get(name);
    if (!host || !isInUse(host)) return [];
    const next = [...ofNode, ...ports.flatMap(({ ip, mac }) => [ip, mac])];
    const kept = new Set(next.flatMap((address) => (address ? [identityOf(address)] : [])));
    // A host that an earlier release or the original made has no copy of its own yet.
    const copy = annotationOf(host, ADDRESSES_ANNOTATION) === undefined ? onNode : publishedOnHost(host);
    const lost = (user: string, ...addresses: (string | undefined)[]) =>
      addresses.flatMap((address) =>
        address && !kept.has(identityOf(address)) ? `${address} of ${user}` : [],
      );
    const { networks: bridges = [], domains = [] } = copy?.values ?? {};
    const interfaces = domains.find((domain) => domain.name === vm.name)?.interfaces ?? [];
    const record = records.get(site.name);
    const shared = record && addressesBeside(vm.name, record);
    // Only the agent's record shows which bridges a VM is on. A template's builder may use any.
    const behind = bridges.filter(
      ({ name: network, bridgeIP = '' }) =>
        !shared || shared.includes(bridgeIP) || interfaces.some((port) => port.network === network),
    );
    return [
      ...interfaces.flatMap(({ ipAddress, macAddress }) =>
        lost(`BareMetalHost ${name}`, ipAddress, macAddress),
      ),
      ...behind.flatMap(({ bridgeIP, bridgeMAC, range }) =>
        lost(`node ${site.name}`, bridgeIP, bridgeMAC, range?.start),
      ),
    ];
  });
}

/** The bridges that hosts in use would be taken off. Their addresses would move, and the VMs would not. */
function lostBridges({ site, networks, hosts }: Addressing, inputs: Inputs): string[] {
  const all = networks.map(({ network }) => network);
  const recorded = inputs.records.get(site.name)?.spec.vms ?? [];
  return hosts.flatMap(({ name, vm, ports }) => {
    const host = inputs.hosts.get(name);
    const before =
      host && isInUse(host) ? recorded.find((each) => each.name === vm.name)?.interfaces : undefined;
    return (before ?? [])
      .filter(({ mac, bridge }) =>
        ports.some((port) => port.mac === mac && bridgeNameOf(port.network, all, inputs.vino) !== bridge),
      )
      .map(({ bridge }) => `the bridge ${bridge} of BareMetalHost ${name}`);
  });
}

export function addressesProblem(addressings: readonly Addressing[], inputs: Inputs): Outcome | undefined {
  const lost = addressings.flatMap((addressing) => [
    ...lostAddresses(addressing, inputs),
    ...lostBridges(addressing, inputs),
  ]);
  if (lost.length === 0) return undefined;
  const { networks, nodes = [] } = inputs.vino.spec;
  const change = { networks, interfaces: nodes.map(({ networkInterfaces }) => networkInterfaces) };
  const confirmation = missingConfirmation(inputs.vino, CONFIRM_ADDRESSES_ANNOTATION, change);
  if (!confirmation) return undefined;
  return heldBack(
    'spec.networks',
    `hosts in use would lose ${listSome(lost, 4)}`,
    `correct the networks and interfaces, or give this Vino the annotation ${confirmation}`,
  );
}
