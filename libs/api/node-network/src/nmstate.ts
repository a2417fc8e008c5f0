import { defineKind, type KubeObject } from '@plinth/api-kubernetes';

export interface NodePolicyCondition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastHeartbeatTime?: string;
  lastTransitionTime?: string;
}

export interface NodePolicy extends KubeObject {
  spec?: {
    nodeSelector?: Record<string, string>;
    desiredState?: Record<string, unknown>;
    capture?: Record<string, string>;
    maxUnavailable?: number | string;
  };
  status?: { conditions?: NodePolicyCondition[] };
}

export const NodePolicy = defineKind<NodePolicy>({
  group: 'nmstate.io',
  version: 'v1',
  kind: 'NodeNetworkConfigurationPolicy',
  plural: 'nodenetworkconfigurationpolicies',
  namespaced: false,
});
