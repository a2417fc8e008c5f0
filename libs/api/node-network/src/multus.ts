import { defineKind, type KubeObject } from '@plinth/api-kubernetes';

export interface NetworkAttachmentDefinition extends KubeObject {
  spec?: { config?: string };
}

export const NetworkAttachmentDefinition = defineKind<NetworkAttachmentDefinition>({
  group: 'k8s.cni.cncf.io',
  version: 'v1',
  kind: 'NetworkAttachmentDefinition',
  plural: 'network-attachment-definitions',
  namespaced: true,
});
