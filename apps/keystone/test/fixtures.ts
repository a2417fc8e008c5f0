import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { Memcached } from '@plinth/api-openstack';

export const object = (kind, name, fields, metadata = {}) => ({
  apiVersion: kind.apiVersion,
  kind: kind.kind,
  metadata: { name, ...metadata },
  ...fields,
});

export const secret = (name, values) => object(Secret, name, { data: secretData(values) });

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

export const valuesOf = (live) =>
  Object.fromEntries(Object.keys(live.data).map((key) => [key, secretValue(live, key)]));

export const ringOf = (live) =>
  Object.keys(live.data)
    .filter((key) => key.startsWith('Fernet'))
    .map((_key, index) => secretValue(live, `FernetKeys${index}`));

export const BACKDATED = {
  metadata: { annotations: { 'keystone.openstack.org/rotatedat': '2020-01-01T00:00:00Z' } },
};

export const TLS = {
  api: {
    public: { secretName: 'cert-keystone-public-svc' },
    internal: { secretName: 'cert-keystone-internal-svc' },
  },
  caBundleSecretName: 'combined-ca-bundle',
};

/** The Secrets that `TLS` names, from a new CA. Each certificate is for its own endpoint alone. */
export function certificates(namespace) {
  const cwd = mkdtempSync(join(tmpdir(), 'plinth-tls-'));
  const issue = (name, ...args) => {
    const request = [
      'req',
      '-x509',
      '-newkey',
      'ec',
      '-pkeyopt',
      'ec_paramgen_curve:P-256',
      '-nodes',
      '-subj',
      `/CN=${name}`,
    ];
    execFileSync('openssl', [...request, '-keyout', `${name}.key`, '-out', `${name}.crt`, ...args], {
      cwd,
      stdio: 'pipe',
    });
    return Object.fromEntries(
      ['crt', 'key'].map((part) => [`tls.${part}`, readFileSync(join(cwd, `${name}.${part}`), 'utf8')]),
    );
  };
  const bundle = secret(TLS.caBundleSecretName, { 'tls-ca-bundle.pem': issue('ca')['tls.crt'] });
  const signed = (name) => [
    '-CA',
    'ca.crt',
    '-CAkey',
    'ca.key',
    '-addext',
    'basicConstraints=CA:FALSE',
    '-addext',
    `subjectAltName=DNS:keystone-${name}.${namespace}.svc`,
  ];
  const pairs = Object.entries(TLS.api).map(([name, { secretName }]) =>
    secret(secretName, issue(name, ...signed(name))),
  );
  rmSync(cwd, { recursive: true });
  return [bundle, ...pairs];
}
