import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { CoreControlPlane, PlacementApi } from '@plinth/api-placement';
import { type Item, item, secret } from './item';

export const PASSWORD = /\w+-pw-\d/;

/** Every password matches `PASSWORD`. The Secret also serves as the login of an external database. */
export const passwords = (namespace: string): Item =>
  secret(namespace, 'passwords', {
    AdminPassword: 'admin-pw-1',
    GlancePassword: 'glance-pw-1',
    PlacementPassword: 'placement-pw-1',
    username: 'service',
    password: 'database-pw-1',
  });

export const EXTERNAL_DATABASE = {
  externalDatabase: { host: 'mariadb', name: 'cloud', secret: 'passwords' },
};

const service = { secret: 'passwords', containerImage: 'release-23' };

export const keystoneApi = (namespace: string, spec: object): Item =>
  item(KeystoneApi, { namespace, name: 'keystone' }, { spec: { ...service, ...spec } });

export const placementApi = (namespace: string, spec: object): Item =>
  item(PlacementApi, { namespace, name: 'placement' }, { spec: { ...service, ...spec } });

export function glance(namespace: string, serviceName = 'glance'): Item[] {
  const metadata = { namespace, name: serviceName };
  const user = { serviceUser: serviceName, secret: 'passwords', passwordSelector: 'GlancePassword' };
  return [
    item(KeystoneService, metadata, { spec: { serviceName, serviceType: 'image', enabled: true, ...user } }),
    item(KeystoneEndpoint, metadata, {
      spec: { serviceName, endpoints: { public: 'http://glance.example.org' } },
    }),
  ];
}

/** Without TLS, and inside the cluster. */
export function corePlane(namespace: string): Item {
  const annotations = { 'core.openstack.org/ingress_create': 'false' };
  const template = {
    databaseInstance: 'openstack',
    override: { service: { public: { metadata: { annotations } } } },
  };
  const tls = { ingress: { enabled: false }, podLevel: { enabled: false } };
  return item(
    CoreControlPlane,
    { namespace, name: 'cloud' },
    { spec: { secret: 'passwords', tls, placement: { template } } },
  );
}
