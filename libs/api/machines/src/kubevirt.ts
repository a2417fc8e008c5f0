import { type Affinity, defineKind, type KubeObject, type Labels } from '@plinth/api-kubernetes';

type Empty = Record<string, never>;

export interface VmDisk {
  name: string;
  disk?: { bus: string };
  serial?: string;
  bootOrder?: number;
  dedicatedIOThread?: boolean;
}

export interface VmVolume {
  name: string;
  dataVolume?: { name: string };
  secret?: { secretName: string };
  cloudInitNoCloud?: { secretRef: { name: string }; networkDataSecretRef: { name: string } };
}

export interface VmInterface {
  name: string;
  model?: string;
  macAddress?: string;
  masquerade?: Empty;
  bridge?: Empty;
  sriov?: Empty;
}

export interface VmNetwork {
  name: string;
  pod?: Empty;
  multus?: { networkName: string };
}

/** A disk that KubeVirt has CDI make, and that lives as long as the VM. */
export interface DataVolumeTemplate {
  metadata: { name: string; namespace?: string };
  spec: {
    pvc?: {
      accessModes: string[];
      volumeMode: string;
      storageClassName?: string;
      resources: { requests: { storage: string } };
    };
    source?: { pvc?: { name: string; namespace: string }; blank?: Empty };
  };
}

export interface VmInstanceSpec {
  hostname?: string;
  terminationGracePeriodSeconds?: number;
  evictionStrategy?: string;
  nodeSelector?: Labels;
  affinity?: Affinity;
  dnsPolicy?: string;
  dnsConfig?: { nameservers: readonly string[]; searches?: readonly string[] };
  domain: {
    cpu?: { cores: number };
    resources?: { requests: { memory: string } };
    machine?: { type?: string };
    firmware?: { uuid?: string; serial?: string };
    ioThreadsPolicy?: string;
    devices: {
      disks?: VmDisk[];
      interfaces?: VmInterface[];
      rng?: Empty;
      networkInterfaceMultiqueue?: boolean;
      blockMultiQueue?: boolean;
    };
  };
  volumes?: VmVolume[];
  networks?: VmNetwork[];
}

export interface VirtualMachine extends KubeObject {
  spec: {
    runStrategy?: string;
    dataVolumeTemplates?: DataVolumeTemplate[];
    template: { metadata?: { labels?: Labels }; spec: VmInstanceSpec };
  };
  status?: {
    /** It has an instance, which may still be starting. */
    created?: boolean;
    ready?: boolean;
    /** What `kubectl get` shows, such as `Stopped` or `ErrorUnschedulable`. */
    printableStatus?: string;
    /** Starts and stops that KubeVirt has accepted and has yet to carry out. */
    stateChangeRequests?: { action: string }[];
    /** Its own, such as `RestartRequired`, and those of its instance. */
    conditions?: { type: string; status: string; reason?: string; message?: string }[];
  };
}

export const VirtualMachine = defineKind<VirtualMachine>({
  group: 'kubevirt.io',
  version: 'v1',
  kind: 'VirtualMachine',
  plural: 'virtualmachines',
  namespaced: true,
});

export interface DataVolume extends KubeObject {
  status?: { phase?: string };
}

/** CDI's record of how the PersistentVolumeClaim of the same name is filled. */
export const DataVolume = defineKind<DataVolume>({
  group: 'cdi.kubevirt.io',
  version: 'v1beta1',
  kind: 'DataVolume',
  plural: 'datavolumes',
  namespaced: true,
});

/** The aggregated API that starts and stops VMs. */
export const KUBEVIRT_SUBRESOURCES = { group: 'subresources.kubevirt.io', version: 'v1' } as const;
