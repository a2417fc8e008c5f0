import { BaremetalSet, IpSet, Net, NetConfig, VmSet } from '@plinth/api-director';
import { KeystoneApi } from '@plinth/api-keystone';
import { Deployment, isList, isRecord, type KubeObject, nameOf, Node } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { PlacementApi } from '@plinth/api-placement';
import { Vino } from '@plinth/api-vino';
import { type Change, keyOf, replay } from '../recorder';

export function readyConditionOf({ status }: KubeObject): Record<string, unknown> | undefined {
  const conditions = isRecord(status) && isList(status.conditions) ? status.conditions : [];
  return conditions.filter(isRecord).find(({ type }) => type === 'Ready');
}

export const claimsReady = (object: KubeObject): boolean =>
  isRecord(object.status) &&
  object.status.observedGeneration === object.metadata.generation &&
  readyConditionOf(object)?.status === 'True';

/** Pairs of an actual value in the children and the value that the spec asks for. Ready means that all are equal. */
function claimsOf(object: KubeObject, world: readonly KubeObject[]): [unknown, unknown][] {
  if (IpSet.is(object)) {
    const { networks = [], hostCount, roleName } = object.spec;
    const nets = world.filter(Net.is).filter(({ spec }) => networks.includes(spec.nameLower));
    const held = ({ spec }: Net) =>
      spec.roleReservations?.[roleName]?.reservations.filter(
        ({ hostname, deleted }) => !deleted && object.status?.hosts?.[hostname],
      ).length ?? 0;
    return [[nets.length, networks.length], ...nets.map((net): [unknown, unknown] => [held(net), hostCount])];
  }
  if (NetConfig.is(object))
    return [[world.filter(Net.is).length, object.spec.networks.flatMap(({ subnets }) => subnets).length]];
  if (VmSet.is(object))
    return [[world.filter(VirtualMachine.is).filter((vm) => vm.status?.ready).length, object.spec.vmCount]];
  if (BaremetalSet.is(object)) {
    const claimed = world.filter(BareMetalHost.is).filter(({ spec }) => spec?.consumerRef);
    return [
      [
        claimed.filter(({ status }) => status?.provisioning?.state === 'provisioned').length,
        object.spec.count,
      ],
    ];
  }
  if (Vino.is(object)) {
    const perNode = (object.spec.nodes ?? []).reduce((sum, { count = 0 }) => sum + count, 0);
    return [[world.filter(BareMetalHost.is).length, perNode * world.filter(Node.is).length]];
  }
  if (!KeystoneApi.is(object) && !PlacementApi.is(object)) return [];
  const deployment = world
    .filter(Deployment.is)
    .find(({ metadata }) => metadata.name === object.metadata.name);
  const {
    observedGeneration,
    replicas = 0,
    updatedReplicas = 0,
    readyReplicas = 0,
  } = deployment?.status ?? {};
  return [
    [observedGeneration, deployment?.metadata.generation ?? 'a Deployment'],
    [deployment?.spec?.template.spec?.containers[0]?.image, object.spec.containerImage],
    ...[replicas, updatedReplicas, readyReplicas].map((count): [unknown, unknown] => [
      count,
      object.spec.replicas,
    ]),
  ];
}

/** At the revision at which an object turns Ready for a new generation, its children are as its spec asks. */
export function readinessViolations(history: readonly Change[]): string[] {
  const violations: string[] = [];
  const checked = new Map<string, string>();
  replay(history, ({ object, isGone }, world) => {
    const generation = `${object.metadata.uid ?? ''}/${object.metadata.generation ?? 0}`;
    if (isGone || !claimsReady(object) || checked.get(keyOf(object)) === generation) return;
    checked.set(keyOf(object), generation);
    for (const [found, wanted] of claimsOf(object, [...world.values()]))
      if (found !== wanted)
        violations.push(`${nameOf(object)} was Ready with ${String(found)} where ${String(wanted)} was due`);
  });
  return violations;
}
