import {
  defaulted,
  defineResource,
  integer,
  object,
  type ObjectOf,
  optional,
  optionals,
  text,
} from '@plinth/api-schema';
import { GROUP, reported } from '../common';
import { CLIENT_NETWORKS, clientAccess, deploymentSSHSecret, domainName, hostMap, networks } from './hosts';

export const Client = defineResource({
  group: GROUP,
  kind: 'OpenStackClient',
  plural: 'openstackclients',
  shortNames: ['osclient', 'osclients'],
  versions: ['v1beta1'],
  description: "A pod on the cloud's networks, from which it is administered.",
  spec: object('', {
    imageURL: optional(text('The image of the pod.')),
    cloudName: optional(text('The value of `OS_CLOUD` in the pod.')),
    networks: optional(networks(CLIENT_NETWORKS)),
    storageClass: optional(text("The storage class of the pod's volumes.")),
    runUID: optional(defaulted(42401, integer('The user that the pod runs as.'))),
    runGID: optional(defaulted(42401, integer('The group that the pod runs as.'))),
    deploymentSSHSecret: optional(deploymentSSHSecret),
    domainName,
    ...clientAccess,
  }),
  status: optionals('', { netStatus: hostMap('The pod, by hostname.'), ...reported }),
  columns: [],
});

export type Client = ObjectOf<typeof Client>;
