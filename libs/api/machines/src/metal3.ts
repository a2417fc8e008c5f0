import { defineKind, type KubeObject, type ObjectRef } from '@plinth/api-kubernetes';

/** What metal3 found when it inspected the machine. */
export interface Hardware {
  cpu?: { arch?: string; count?: number; clockMegahertz?: number };
  ramMebibytes?: number;
  nics?: { name?: string; mac?: string }[];
  storage?: { name?: string; sizeBytes?: number; rotational?: boolean }[];
}

export interface HostImage {
  url: string;
  /** The checksum itself, or its URL. */
  checksum?: string;
  /** MD5 if absent. */
  checksumType?: 'md5' | 'sha256' | 'sha512' | 'auto';
}

export interface BareMetalHostSpec {
  online: boolean;
  bmc?: { address: string; credentialsName: string; disableCertificateVerification?: boolean };
  bootMACAddress?: string;
  bootMode?: 'UEFI' | 'UEFISecureBoot' | 'legacy';
  rootDeviceHints?: { deviceName?: string };
  consumerRef?: { apiVersion?: string; kind?: string; name?: string; namespace?: string; uid?: string };
  image?: HostImage;
  customDeploy?: { method: string };
  externallyProvisioned?: boolean;
  userData?: Partial<ObjectRef>;
  networkData?: Partial<ObjectRef>;
}

export interface BareMetalHostStatus {
  provisioning?: { ID?: string; state?: string; image?: { url: string; checksum?: string } };
  /** `OK`, `error`, `detached` and others. */
  operationalStatus?: string;
  /** `power management error`, `provisioning error` and others. */
  errorType?: string;
  errorMessage?: string;
  errorCount?: number;
  provisioningFailCount?: number;
  /** The version of the credentials' Secret that Ironic was last given. */
  goodCredentials?: { credentialsVersion?: string };
  poweredOn?: boolean;
  hardware?: Hardware;
}

export interface BareMetalHost extends KubeObject {
  spec?: BareMetalHostSpec;
  status?: BareMetalHostStatus;
}

export const BareMetalHost = defineKind<BareMetalHost>({
  group: 'metal3.io',
  version: 'v1alpha1',
  kind: 'BareMetalHost',
  plural: 'baremetalhosts',
  namespaced: true,
});

/** metal3's finalizer, which holds a deleted host until it is wiped and powered off. */
export const METAL3_FINALIZER = 'baremetalhost.metal3.io';

/** With this annotation metal3 leaves a host alone, and lets its BMC address change. */
export const METAL3_DETACHED = 'baremetalhost.metal3.io/detached';

/** `registering`, `available`, `provisioned` and others. Empty until metal3 has seen the host. */
export const provisioningStateOf = (host: BareMetalHost): string => host.status?.provisioning?.state ?? '';

/** OpenShift's settings for metal3. A cluster has at most one, of the name `PROVISIONING_NAME`. */
export interface Provisioning extends KubeObject {
  spec?: { provisioningInterface?: string };
}

export const Provisioning = defineKind<Provisioning>({
  group: 'metal3.io',
  version: 'v1alpha1',
  kind: 'Provisioning',
  plural: 'provisionings',
  namespaced: false,
});

export const PROVISIONING_NAME = 'provisioning-configuration';
