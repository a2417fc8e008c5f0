import { defineKind, type KubeObject } from '@plinth/api-kubernetes';
import { GROUP } from './common';

/** Another controller's kind, which serves a bare-metal image. Only its URL is read. */
export interface ProvisionServer extends KubeObject {
  status?: { localImageUrl?: string };
}

export const ProvisionServer = defineKind<ProvisionServer>({
  group: GROUP,
  version: 'v1beta1',
  kind: 'OpenStackProvisionServer',
  plural: 'openstackprovisionservers',
  namespaced: true,
});
