import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import {
  ConfigMap,
  CronJob,
  Deployment,
  Job,
  Role,
  Secret,
  secretData,
  Service,
} from '@plinth/api-kubernetes';
import { Memcached } from '@plinth/api-openstack';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { until } from '@plinth/lab';
import { corePlane, EXTERNAL_DATABASE, glance, item, keystoneApi, passwords } from '@plinth/lab-workloads';
import {
  awaitRemoval,
  type Action,
  patch,
  TIMEOUT_MS,
  put,
  remove,
  setSpec,
  type Lifecycle,
  toggle,
} from './lifecycle';

const setPassword = (values: Record<string, string>) =>
  patch(Secret, 'passwords', { data: secretData(values) });

/** An edit names the user `other`, which would stay as a former user once the edit is taken back. */
const letOtherUserGo =
  (service: string): Action =>
  (client, namespace) => {
    const annotations = { 'plinth.internal/remove-users': 'other' };
    return until(() => patch(KeystoneService, service, { metadata: { annotations } })(client, namespace), {
      timeoutMs: TIMEOUT_MS,
    });
  };

const shared: Pick<Lifecycle, 'flags' | 'prepare'> = {
  flags: (app, { namespace, keystone }) =>
    app === 'keystone'
      ? [`--resolve=keystone-internal.${namespace}.svc:5000=${keystone}`]
      : ['--default-image=release-23'],
  prepare: ({ mariadb }, namespace) => mariadb.provide(namespace),
};

const childrenOf = (service: string): Lifecycle['children'] => {
  const name = new RegExp(`^${service}`);
  return [
    { kind: Deployment, name, patch: { spec: { replicas: 4 } } },
    { kind: Service, name, patch: { spec: { selector: { service: 'other' } } } },
    {
      kind: Secret,
      name: new RegExp(`^${service}-(config-data|scripts)-`),
      patch: { data: { 'my.cnf': null } },
    },
    { kind: Role, name, patch: { rules: [] } },
    { kind: ConfigMap, name },
    { kind: Job, name },
  ];
};

const api = (there: object, back: object) => toggle(KeystoneApi, 'keystone', there, back);

export const keystone: Lifecycle = {
  ...shared,
  app: 'keystone',
  awaited: [KeystoneApi, KeystoneService, KeystoneEndpoint],
  phases: {
    create: [
      put((namespace) => [
        passwords(namespace),
        item(Memcached, { namespace, name: 'memcached' }, { spec: { containerImage: 'unused' } }),
        keystoneApi(namespace, { databaseInstance: 'openstack', replicas: 2 }),
        ...glance(namespace),
      ]),
      letOtherUserGo('glance'),
    ],
    change: [
      setSpec(KeystoneApi, 'keystone', { containerImage: 'release-24', databaseAccount: 'next' }),
      setPassword({ AdminPassword: 'admin-pw-2', GlancePassword: 'glance-pw-2' }),
      setSpec(KeystoneEndpoint, 'glance', {
        endpoints: { public: null, internal: 'http://glance.internal' },
      }),
    ],
    'scale-down': [
      ...[KeystoneService, KeystoneEndpoint].map((kind) => remove(kind, 'glance')),
      // The catalog can be cleaned only while Keystone has a pod.
      awaitRemoval(KeystoneService, 'glance'),
      // No simulated pod can say which keys it holds, so they rotate where there is none.
      patch(KeystoneApi, 'keystone', {
        metadata: { annotations: { 'plinth.internal/rotate-credential-keys': 'first' } },
        spec: { replicas: 0 },
      }),
    ],
    delete: [
      remove(KeystoneApi, 'keystone'),
      ...[KeystoneService, KeystoneEndpoint].map((kind) => remove(kind, 'glance')),
    ],
  },
  edits: [
    api({ replicas: 1 }, { replicas: 2 }),
    api({ customServiceConfig: '[DEFAULT]\ndebug = true' }, { customServiceConfig: null }),
    api({ containerImage: 'release-22' }, { containerImage: 'release-23' }),
    api({ containerImage: 'missing' }, { containerImage: 'release-23' }),
    api({ externalCache: { servers: [] } }, { externalCache: null }),
    api({ override: { service: { public: { metadata: { labels: { a: 'b' } } } } } }, { override: null }),
    [setPassword({ AdminPassword: 'admin-pw-3' }), setPassword({ AdminPassword: 'admin-pw-1' })],
    toggle(KeystoneService, 'glance', { serviceUser: 'other' }, { serviceUser: 'glance' }),
    toggle(KeystoneEndpoint, 'glance', { endpoints: { admin: 'http://a' } }, { endpoints: { admin: null } }),
  ],
  children: [
    ...childrenOf('keystone'),
    { kind: CronJob, name: /./, patch: { spec: { suspend: true } } },
    { kind: ConfigMap, name: /^openstack-config$/, patch: { data: { OS_CLOUD: 'other' } } },
  ],
};

const section = (placement: object) => ({ placement });
const template = (there: object, back: object) =>
  toggle(CoreControlPlane, 'cloud', section({ template: there }), section({ template: back }));

export const placement: Lifecycle = {
  ...shared,
  app: 'placement',
  helper: 'keystone',
  awaited: [CoreControlPlane, PlacementApi, KeystoneApi],
  phases: {
    create: [
      put((namespace) => [
        passwords(namespace),
        keystoneApi(namespace, { ...EXTERNAL_DATABASE, externalCache: { servers: [] } }),
        corePlane(namespace),
      ]),
      letOtherUserGo('placement'),
    ],
    change: [
      setSpec(CoreControlPlane, 'cloud', {
        tls: { podLevel: { enabled: true } },
        ...section({ template: { replicas: 3 } }),
      }),
      setSpec(OpenStackVersion, 'cloud', {
        targetVersion: '2.0',
        customContainerImages: { placementAPIImage: 'release-24' },
      }),
      setPassword({ PlacementPassword: 'placement-pw-2' }),
    ],
    'scale-down': [setSpec(CoreControlPlane, 'cloud', section({ template: { replicas: 1 } }))],
    delete: [
      remove(CoreControlPlane, 'cloud'),
      awaitRemoval(KeystoneService, 'placement'),
      remove(KeystoneApi, 'keystone'),
    ],
  },
  edits: [
    template({ replicas: 2 }, { replicas: null }),
    template({ defaultConfigOverwrite: { 'policy.yaml': '{}' } }, { defaultConfigOverwrite: null }),
    template({ networkAttachments: ['absent'] }, { networkAttachments: null }),
    template({ serviceUser: 'other' }, { serviceUser: null }),
    [
      setPassword({ PlacementPassword: 'placement-pw-3' }),
      setPassword({ PlacementPassword: 'placement-pw-1' }),
    ],
  ],
  children: [
    ...childrenOf('placement'),
    { kind: PlacementApi, name: /./, patch: { spec: { databaseInstance: 'other' } }, isKept: true },
    { kind: KeystoneEndpoint, name: /./, patch: { spec: { endpoints: { public: 'http://other' } } } },
  ],
};
