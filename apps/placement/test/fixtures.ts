import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { object, secret } from '@plinth/lab/testing';

export const API = 'OpenStackControlPlanePlacementAPIReady';
export const EXPOSE = 'OpenStackControlPlaneExposePlacementAPIReady';

export const SUBJECT = {
  kind: PlacementApi,
  name: 'placement',
  kinds: [PlacementApi, CoreControlPlane, OpenStackVersion, KeystoneApi, KeystoneService, KeystoneEndpoint],
};

export const passwords = (values = {}) =>
  secret('osp-secret', { AdminPassword: 'admin-pw-1', PlacementPassword: 'placement-pw-1', ...values });

export const keystone = (spec = {}) =>
  object(KeystoneApi, 'keystone', {
    spec: {
      secret: 'osp-secret',
      databaseInstance: 'openstack',
      externalCache: { servers: [] },
      httpdCustomization: { processNumber: 1 },
      ...spec,
    },
  });

export const externalKeystone = (endpointURL) =>
  keystone({
    externalKeystoneAPI: true,
    override: { service: { public: { endpointURL }, internal: { endpointURL } } },
  });

/** With the fields that the originals' CRDs require. */
const REQUIRED = { secret: 'osp-secret', databaseInstance: 'openstack' };

export const api = (spec = {}, name = 'placement') =>
  object(PlacementApi, name, { spec: { ...REQUIRED, containerImage: 'placement:1', ...spec } });

export const levels = (ingress, podLevel) => ({
  ingress: { enabled: ingress },
  podLevel: { enabled: podLevel },
});

export const plane = ({ template, apiOverride, ...spec } = {}, name = 'cloud') =>
  object(CoreControlPlane, name, {
    spec: {
      secret: 'osp-secret',
      storageClass: 'local',
      tls: levels(false, false),
      placement: { template: { ...REQUIRED, ...template }, apiOverride },
      ...spec,
    },
  });

export const version = (spec = {}, name = 'cloud') =>
  object(OpenStackVersion, name, { spec: { targetVersion: '1.0', ...spec } });

export const publicService = (override) => ({ override: { service: { public: override } } });
