import { defineKind, type KubeObject } from '@plinth/api-kubernetes';

/** Where the operator runs on OpenShift. */
export const SRIOV_NAMESPACE = 'openshift-sriov-network-operator';

const api = { group: 'sriovnetwork.openshift.io', version: 'v1', namespaced: true };

/** The operator's settings. It acts only on the policies and networks in the namespace of these. */
export const SriovOperatorConfig = defineKind({
  ...api,
  kind: 'SriovOperatorConfig',
  plural: 'sriovoperatorconfigs',
});

export interface SriovNetwork extends KubeObject {
  spec?: { resourceName: string; networkNamespace?: string; spoofChk?: string; trust?: string };
}

export const SriovNetwork = defineKind<SriovNetwork>({
  ...api,
  kind: 'SriovNetwork',
  plural: 'sriovnetworks',
});

export interface SriovNodePolicy extends KubeObject {
  spec?: {
    resourceName: string;
    deviceType?: string;
    mtu?: number;
    numVfs: number;
    priority?: number;
    nodeSelector: Record<string, string>;
    nicSelector: { pfNames?: string[]; rootDevices?: string[] };
  };
}

export const SriovNodePolicy = defineKind<SriovNodePolicy>({
  ...api,
  kind: 'SriovNetworkNodePolicy',
  plural: 'sriovnetworknodepolicies',
});
