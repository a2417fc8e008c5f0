import { diskWithDefaults, type VmSet } from '@plinth/api-director';
import { annotationOf, isTerminating, nameOf, PersistentVolumeClaim } from '@plinth/api-kubernetes';
import type { DataVolume, DataVolumeTemplate, VirtualMachine, VmDisk, VmVolume } from '@plinth/api-machines';
import { type Outcome, waiting } from '@plinth/conditions';
import { beingDeleted } from '../common/status';
import { FENCING_DISK } from '../guest/user-data';
import { KUBECONFIG_SECRET } from './fencing';

type Disk = ReturnType<typeof diskWithDefaults>;

const IMPORT_PHASE = 'cdi.kubevirt.io/storage.pod.phase';

export const userDataName = (set: VmSet): string => `${set.metadata.name}-cloudinit`;
export const networkDataName = (set: VmSet, hostname: string): string =>
  `${set.metadata.name}-${hostname}-networkdata`;

/** From `rootDisk`, else from the older generation's flat fields. */
export function rootDiskOf({ spec }: VmSet): Disk {
  const { diskSize = 0, baseImageVolumeName, storageClass, storageAccessMode, storageVolumeMode } = spec;
  return diskWithDefaults(
    spec.rootDisk ?? { diskSize, baseImageVolumeName, storageClass, storageAccessMode, storageVolumeMode },
  );
}

/** Only a VM whose disks can all be shared between nodes can migrate. */
export const canMigrate = (set: VmSet): boolean =>
  [rootDiskOf(set), ...(set.spec.additionalDisks ?? [])].every(
    (disk) => disk.storageAccessMode !== 'ReadWriteOnce',
  );

/** Why root disks cannot be copied yet, if so. The reasons are spelt as in the original. */
export function baseImageProblem(
  set: VmSet,
  image: PersistentVolumeClaim | undefined,
  volume: DataVolume | undefined,
): Outcome | undefined {
  const name = rootDiskOf(set).baseImageVolumeName ?? '';
  const awaited = { kind: PersistentVolumeClaim.kind, name };
  if (!image)
    return waiting(
      'PersitentVolumeClaimNotFound',
      `the base image, PersistentVolumeClaim ${name}, does not exist`,
      { remedy: 'import it with CDI', awaited },
    );
  if (isTerminating(image)) return beingDeleted('BaseImageNotReady', image);
  const phase = annotationOf(image, IMPORT_PHASE);
  // A clone by CSI or from a snapshot has no pod, and so no such annotation.
  if (phase === 'Succeeded' || volume?.status?.phase === 'Succeeded') return undefined;
  return phase === 'Running'
    ? waiting('PersitentVolumeClaimCreating', `CDI is still importing the base image into ${nameOf(image)}`, {
        awaited,
      })
    : waiting(
        'BaseImageNotReady',
        `the base image in ${nameOf(image)} is not ready: ${volume ? `${nameOf(volume)} is ${volume.status?.phase || 'new'}` : `its annotation ${IMPORT_PHASE} is ${phase ?? 'absent'}`}, not Succeeded`,
        { remedy: 'see its DataVolume', awaited },
      );
}

/** The volume that the VM's root disk was copied from. */
export function baseImageOf({ spec }: VirtualMachine): string | undefined {
  const root = spec.template.spec.volumes?.find(({ name }) => name === 'rootdisk')?.dataVolume?.name;
  const source = spec.dataVolumeTemplates?.find(({ metadata }) => metadata.name === root)?.spec.source;
  return source && 'pvc' in source ? source.pvc?.name : undefined;
}

export interface Storage {
  readonly disks: VmDisk[];
  readonly volumes: VmVolume[];
  readonly dataVolumeTemplates: DataVolumeTemplate[];
}

/** What the names of a VM's disks start with: its hostname, and the start of the UID that its set had when it was made. */
function stemOf(set: VmSet, hostname: string, volumes: readonly VmVolume[]): string {
  const prefix = `${hostname}-`;
  const [mark = set.metadata.uid?.slice(0, 4) ?? ''] = [
    volumes.find(({ name }) => name === 'rootdisk')?.dataVolume?.name ?? '',
    ...volumes.map(({ name }) => name),
  ]
    .filter((name) => name.startsWith(prefix))
    .flatMap((name) => /^[0-9a-f]{4}(?=-|$)/.exec(name.slice(prefix.length))?.[0] ?? []);
  return prefix + mark;
}

/**
 * A disk that `live` has keeps its name, its source and its template, since another would mean a new and empty disk.
 * Restoring a snapshot or migrating storage gives it a source that we did not choose.
 */
export function storageOf(set: VmSet, hostname: string, live: VirtualMachine | undefined): Storage {
  const { namespace = '' } = set.metadata;
  const { volumes: liveVolumes = [], domain } = live?.spec.template.spec ?? {};
  const stem = stemOf(set, hostname, liveVolumes);
  const root = rootDiskOf(set);
  const added = (set.spec.additionalDisks ?? []).map((disk) => ({
    ...diskWithDefaults(disk),
    name: `${stem}-${disk.name ?? ''}`,
  }));

  const virtio = (name: string, extra?: Partial<VmDisk>): VmDisk => ({
    name,
    disk: { bus: 'virtio' },
    ...extra,
  });
  const ioThread = (disk: Disk) => ({ dedicatedIOThread: disk.dedicatedIOThread || undefined });
  const liveVolume = (name: string) => liveVolumes.find((volume) => volume.name === name);
  const volume = (name: string, source: string) => liveVolume(name) ?? { name, dataVolume: { name: source } };
  const template = (
    name: string,
    disk: Disk,
    source: DataVolumeTemplate['spec']['source'],
  ): DataVolumeTemplate => ({
    metadata: { name },
    spec: {
      pvc: {
        accessModes: [disk.storageAccessMode],
        volumeMode: disk.storageVolumeMode,
        // An empty class would turn the cluster's default off.
        storageClassName: disk.storageClass || undefined,
        resources: { requests: { storage: `${disk.diskSize}Gi` } },
      },
      source,
    },
  });
  const cloudInitNoCloud = {
    secretRef: { name: userDataName(set) },
    networkDataSecretRef: { name: networkDataName(set, hostname) },
  };

  // KubeVirt's lists have one owner each, so disks that someone else attached have to be carried along.
  const isForeign = ({ name }: { name: string }) =>
    !['rootdisk', 'cloudinitdisk', FENCING_DISK, stem].includes(name) && !name.startsWith(`${stem}-`);
  const dropped = liveVolumes.filter(
    ({ name }) => name.startsWith(`${stem}-`) && !added.some((disk) => disk.name === name),
  );
  const base = { pvc: { name: root.baseImageVolumeName ?? '', namespace } };
  return {
    disks: inOrderOf(domain?.devices.disks, [
      virtio('rootdisk', { bootOrder: 1, ...ioThread(root) }),
      virtio('cloudinitdisk'),
      virtio(FENCING_DISK, { serial: FENCING_DISK }),
      ...added.map((disk) => virtio(disk.name, ioThread(disk))),
      ...(domain?.devices.disks ?? []).filter(isForeign),
    ]),
    volumes: inOrderOf(liveVolumes, [
      volume('rootdisk', stem),
      { name: 'cloudinitdisk', cloudInitNoCloud },
      { name: FENCING_DISK, secret: { secretName: KUBECONFIG_SECRET } },
      ...added.map(({ name }) => volume(name, name)),
      ...liveVolumes.filter(isForeign),
    ]),
    dataVolumeTemplates: [
      ...(live?.spec.dataVolumeTemplates ?? []).filter(
        ({ metadata }) => !dropped.some(({ dataVolume }) => dataVolume?.name === metadata.name),
      ),
      ...[
        ...(liveVolume('rootdisk') ? [] : [template(stem, root, base)]),
        ...added
          .filter(({ name }) => !liveVolume(name))
          .map((disk) => template(disk.name, disk, { blank: {} })),
      ].filter(
        ({ metadata }) => !live?.spec.dataVolumeTemplates?.some((had) => had.metadata.name === metadata.name),
      ),
    ],
  };
}

/** A guest names its devices by their order. So those that a VM has keep theirs, and new ones come last. */
export function inOrderOf<Device extends { name: string }>(
  live: readonly Device[] = [],
  wanted: readonly Device[],
): Device[] {
  const places = new Map(live.map(({ name }, index) => [name, index]));
  const placeOf = ({ name }: Device) => places.get(name) ?? live.length;
  return wanted.toSorted((a, b) => placeOf(a) - placeOf(b));
}
