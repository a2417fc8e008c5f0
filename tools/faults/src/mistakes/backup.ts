import {
  compareText,
  Event,
  groupBy,
  Job,
  type KubeObject,
  PersistentVolumeClaim,
  Pod,
  resourceName,
  Secret,
  Service,
} from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import { Certificate, Issuer } from '@plinth/api-openstack';
import type { Random } from '@plinth/lab/random';
import { kindOf } from './cloud';

/** A service account's token is void in another cluster. */
const isWorthSaving = (object: KubeObject) =>
  object.metadata.namespace !== undefined &&
  ![Event, Pod, Job].some((kind) => kind.is(object)) &&
  !(Secret.is(object) && object.type === 'kubernetes.io/service-account-token');

/** The namespaced objects as a restore creates them: without status, UIDs and owners. */
export const backupOf = (objects: readonly KubeObject[]): KubeObject[] =>
  objects.filter(isWorthSaving).map((object) => {
    const { name, namespace, labels, annotations, finalizers } = object.metadata;
    return {
      ...object,
      ...(Service.is(object) && { spec: { ...object.spec, clusterIP: undefined, clusterIPs: undefined } }),
      metadata: { name, namespace, labels, annotations, finalizers },
      status: undefined,
    };
  });

/** The hypervisors join the new cluster. */
export const NODES = 'nodes';

/** What arrives between two pauses. */
export type Batch = readonly KubeObject[] | typeof NODES;

/** Secrets first, then a resource at a time by name. */
export function veleroOrder(backup: readonly KubeObject[]): Batch[] {
  const rank = (object: KubeObject) => (Secret.is(object) ? '' : resourceName(kindOf(object)));
  const batches: [string, Batch][] = [...groupBy(backup, rank), [NODES, NODES]];
  return batches.sort(([a], [b]) => compareText(a, b)).map(([, batch]) => batch);
}

/** Velero's order, but with cert-manager's objects first and the Secrets last, so that cert-manager makes new CAs. */
export function certificatesFirst(backup: readonly KubeObject[]): Batch[] {
  const rest = backup.filter((object) => !Issuer.is(object) && !Certificate.is(object));
  const [secrets = [], ...others] = veleroOrder(rest);
  return [backup.filter(Issuer.is), backup.filter(Certificate.is), ...others, secrets];
}

/** A random order, except that a VM follows its disks, because KubeVirt creates a disk that is missing. */
export function seededOrder(backup: readonly KubeObject[], random: Random): Batch[] {
  const order = random.shuffled(backup);
  for (const vm of backup.filter(VirtualMachine.is)) {
    const disks = vm.spec.dataVolumeTemplates?.map(({ metadata }) => metadata.name) ?? [];
    const lastDisk = order.findLastIndex(
      (object) => PersistentVolumeClaim.is(object) && disks.includes(object.metadata.name),
    );
    const place = order.indexOf(vm);
    if (place < lastDisk) order.splice(lastDisk, 0, ...order.splice(place, 1));
  }
  const batches: Batch[] = [];
  while (order.length > 0) batches.push(order.splice(0, 1 + random.below(6)));
  return batches.toSpliced(random.below(batches.length + 1), 0, NODES);
}
