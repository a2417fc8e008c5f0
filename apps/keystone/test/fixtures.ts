import {
  KeystoneApi,
  KeystoneApplicationCredential,
  KeystoneEndpoint,
  KeystoneService,
} from '@plinth/api-keystone';
import { secretValue } from '@plinth/api-kubernetes';
import { Memcached } from '@plinth/api-openstack';
import { certificatesFor, tlsOf } from '@plinth/lab-stand-ins/testing';
import { object, secret } from '@plinth/lab/testing';

export { object, secret, valuesOf } from '@plinth/lab/testing';

export const passwords = (values = {}) =>
  secret('osp-secret', {
    AdminPassword: 'admin-pw-1',
    PlacementPassword: 'placement-pw-1',
    DatabasePassword: 'database-pw-1',
    ...values,
  });

export const memcached = (name = 'memcached') =>
  object(Memcached, name, { spec: { containerImage: 'unused' } });

export const api = (spec = {}, name = 'keystone') =>
  object(KeystoneApi, name, { spec: { secret: 'osp-secret', databaseInstance: 'openstack', ...spec } });

/** Needs no other operator. */
export const standalone = (spec = {}, name = 'keystone') =>
  api(
    {
      databaseInstance: undefined,
      externalDatabase: { host: 'openstack', name: 'identity', secret: 'login' },
      externalCache: { servers: [] },
      ...spec,
    },
    name,
  );

/** Uses the Keystone at `endpointURL`. */
export const external = (endpointURL, spec = {}) =>
  api({
    externalKeystoneAPI: true,
    override: { service: { public: { endpointURL }, internal: { endpointURL } } },
    ...spec,
  });

export const login = (password = 'database-pw-1', username = 'keystone') =>
  secret('login', { username, password });

export const service = (spec = {}, name = 'placement') =>
  object(KeystoneService, name, {
    spec: {
      serviceName: name,
      serviceType: name,
      enabled: true,
      serviceUser: name,
      secret: 'osp-secret',
      passwordSelector: 'PlacementPassword',
      ...spec,
    },
  });

export const endpoint = (endpoints = { public: 'http://placement.example.org' }, name = 'placement') =>
  object(KeystoneEndpoint, name, { spec: { serviceName: 'placement', endpoints } });

export const credential = (spec = {}, name = 'ac-placement') =>
  object(KeystoneApplicationCredential, name, {
    spec: {
      userName: 'placement',
      secret: 'osp-secret',
      passwordSelector: 'PlacementPassword',
      roles: ['service'],
      ...spec,
    },
  });

export const ringOf = (live) =>
  Object.keys(live.data)
    .filter((key) => key.startsWith('Fernet'))
    .map((_key, index) => secretValue(live, `FernetKeys${index}`));

export const BACKDATED = {
  metadata: { annotations: { 'keystone.openstack.org/rotatedat': '2020-01-01T00:00:00Z' } },
};

export const TLS = tlsOf('keystone');

export const certificates = (namespace) => certificatesFor('keystone', namespace);

export const SUBJECT = {
  kind: KeystoneApi,
  name: 'keystone',
  kinds: [KeystoneApi, KeystoneService, KeystoneEndpoint, KeystoneApplicationCredential],
};
