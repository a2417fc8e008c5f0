// Only what Plinth reads is described. Every other section is stored as it is.
import {
  apiOverride,
  controlPlaneFields,
  openOptionals,
  readyColumns,
  reported,
  tlsStatus,
} from '@plinth/api-openstack';
import { defaulted, defineResource, flag, type ObjectOf, optionals, text } from '@plinth/api-schema';
import { placementFields } from './api';

export const CORE_GROUP = 'core.openstack.org';

const placement = optionals('Placement. Without this section it is disabled.', {
  enabled: defaulted(true, flag('Run Placement.')),
  template: optionals('The spec of the PlacementAPI.', {
    ...placementFields,
    secret: text("The Secret with the service user's password. Empty means the control plane's."),
    databaseInstance: text('The Galera or MariaDB object of mariadb-operator. Empty means `openstack`.'),
  }),
  apiOverride,
  applicationCredential: openOptionals('Accepted, and not acted on. Use `template.auth`.', {
    enabled: flag('Raises a Warning Event.'),
  }),
});

export const containerImages = (description: string) =>
  openOptionals(description, { placementAPIImage: text('The image of Placement.') });

export const CoreControlPlane = defineResource({
  group: CORE_GROUP,
  kind: 'OpenStackControlPlane',
  plural: 'openstackcontrolplanes',
  shortNames: ['osctlplane', 'osctlplanes', 'oscp', 'oscps'],
  versions: ['v1beta1'],
  description:
    "A cloud's services, a section each. Plinth acts on `placement`, and keeps the others as they are.",
  spec: openOptionals('', {
    ...controlPlaneFields,
    placement,
  }),
  status: openOptionals('', {
    containerImages: containerImages('The images that are running.'),
    deployedVersion: text('The version whose images are running.'),
    tls: tlsStatus,
    ...reported,
  }),
  columns: readyColumns,
});

export type CoreControlPlane = ObjectOf<typeof CoreControlPlane>;
