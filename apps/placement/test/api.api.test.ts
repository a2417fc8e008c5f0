import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import {
  complete,
  controllerReference,
  Deployment,
  Job,
  Namespace,
  PodDisruptionBudget,
  Role,
  Secret,
  Service,
} from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase, Topology } from '@plinth/api-openstack';
import { PlacementApi } from '@plinth/api-placement';
import { certificatesFor, tlsOf } from '@plinth/lab-stand-ins/testing';
import { object, saying, secret, suite } from '@plinth/lab/testing';
import { readOsloOption } from '@plinth/openstack';
import { api, keystone, passwords, publicService } from './fixtures';
import { cloudWith, namespaceWith, startPlacement, usePlacementLab } from './setup';

usePlacementLab();
beforeAll(async () => void (suite.app = await startPlacement(['--control-plane-mode=off'])));

const FINALIZER = 'openstack.org/placementapi';
const TLS = tlsOf('placement');
const podOf = (workload) => workload.spec.template.spec;
const isApiPod = ({ metadata }) => metadata.ownerReferences[0].kind === 'ReplicaSet';
const authtoken = async (ns, option) =>
  readOsloOption((await ns.files())['placement.conf'], 'keystone_authtoken', option);

test.concurrent('it waits for each thing that it needs, and registers only once it answers', async () => {
  const ns = await namespaceWith(api({ tls: TLS, topologyRef: { name: 'spread' } }));
  const { namespace } = ns;
  const first = await ns.says('InputReady', {
    reason: 'Error',
    ...saying('Input data resources missing', 'Secret osp-secret'),
  });
  expect(first.metadata.finalizers).toEqual([FINALIZER]);
  expect(first.status.conditions).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        type: 'KeystoneServiceReady',
        reason: 'Init',
        message: 'Service registration not started',
      }),
      expect.objectContaining({
        type: 'KeystoneEndpointReady',
        reason: 'Init',
        message: 'KeystoneEndpoint not created',
      }),
    ]),
  );
  await ns.put(passwords());
  await ns.says('TLSInputReady', {
    reason: 'Error',
    ...saying('TLSInput is missing', 'combined-ca-bundle'),
  });
  const [bundle, ...pairs] = certificatesFor('placement', namespace);
  await ns.put(bundle);
  await ns.says('TLSInputReady', {
    reason: 'Requested',
    ...saying('TLSInput is missing', 'cert-placement-public-svc'),
  });
  await ns.put(...pairs);
  await ns.says('ServiceConfigReady', saying('there is no KeystoneAPI'));
  await suite.kubelet.decide(namespace, (pod) =>
    isApiPod(pod) && pod.metadata.labels.service === 'placement' ? 'hangs' : 'works',
  );
  await ns.put(keystone());
  await ns.says('TopologyReady', saying('Topology spread does not exist'));
  await ns.put(object(Topology, 'spread', { spec: {} }));
  await ns.says('DeploymentReady', saying('rolling out'));
  expect([await ns.get(KeystoneService), await ns.get(KeystoneEndpoint)]).toEqual([undefined, undefined]);

  await suite.kubelet.decide(namespace, () => 'works');
  expect((await ns.ready()).status).toMatchObject({
    readyCount: 1,
    databaseHostname: `openstack.${namespace}.svc`,
    hash: { input: expect.any(String), dbsync: expect.any(String) },
    lastAppliedTopology: { name: 'spread' },
  });
  expect(ns.catalog()).toEqual({
    public: `https://placement-public.${namespace}.svc:8778`,
    internal: `https://placement-internal.${namespace}.svc:8778`,
  });
  expect(ns.cloud.all('services')).toMatchObject([
    { type: 'placement', name: 'placement', description: 'Placement Service' },
  ]);
  expect(podOf(await ns.get(Deployment)).containers[0].readinessProbe).toMatchObject({
    httpGet: { path: '/', port: 8778, scheme: 'HTTPS' },
    initialDelaySeconds: 5,
    periodSeconds: 30,
    timeoutSeconds: 30,
  });

  // Once it is deleted, its finalizers are removed and the catalog is cleaned.
  await ns.delete(PlacementApi);
  for (const kind of [PlacementApi, KeystoneEndpoint, KeystoneService, MariaDbDatabase, MariaDbAccount])
    await ns.gone(kind);
  expect([ns.catalog(), (await ns.get(Topology, 'spread')).metadata.finalizers]).toEqual([{}, undefined]);
});

test.concurrent(
  'passwords stay text and stay in Secrets, and the pods have no token, no rights on pods and no debug log',
  async () => {
    const nodeSelector = { role: 'control' };
    const probes = {
      livenessProbes: { periodSeconds: 7 },
      startupProbes: { type: 'Exec', command: ['true'] },
    };
    const ns = await namespaceWith(
      passwords({ PlacementPassword: 'a$b-pw-1' }),
      keystone({ region: 'north' }),
      secret('login', { username: 'placement', password: 'p@ss$-pw-1' }),
      api({
        externalDatabase: { host: 'db.example.org', name: 'inventory', secret: 'login' },
        nodeSelector,
        apiTimeout: 90,
        override: { probes },
        defaultConfigOverwrite: { 'policy.yaml': '{}' },
      }),
    );
    const { status } = await ns.ready();
    const config = await ns.files();
    expect(config['placement.conf']).toContain(
      'connection=mysql+pymysql://db.example.org:3306/inventory?read_default_file=/etc/my.cnf\n',
    );
    expect(config['my.cnf']).toContain('password="p@ss$-pw-1"');
    expect(
      await Promise.all(['password', 'region_name', 'auth_url'].map((option) => authtoken(ns, option))),
    ).toEqual(['a$$b-pw-1', 'north', `http://keystone-internal.${ns.namespace}.svc:5000`]);
    expect(config['placement.conf']).not.toContain('debug');
    expect([config['policy.yaml'], config['httpd.conf'].match(/TimeOut 90/g).length]).toEqual(['{}', 2]);

    const job = await ns.get(Job, 'placement-db-sync');
    const deployment = await ns.get(Deployment);
    expect(JSON.stringify([job, deployment, status])).not.toContain('-pw-');
    for (const workload of [job, deployment])
      expect(podOf(workload)).toMatchObject({ nodeSelector, automountServiceAccountToken: false });
    expect(podOf(deployment).containers).toMatchObject([
      {
        name: 'placement-api',
        livenessProbe: { periodSeconds: 7, timeoutSeconds: 30 },
        startupProbe: { exec: { command: ['true'] } },
      },
    ]);
    expect(
      (await ns.get(Role, 'placement-placement-role')).rules.flatMap(({ resources }) => resources),
    ).toEqual(['securitycontextconstraints']);
    expect(await ns.get(MariaDbDatabase)).toBeUndefined();

    // A credential with access rules works only if the middleware knows the service's type.
    const before = await ns.ready();
    await ns.setSpec({ auth: { applicationCredentialSecret: 'credential' } });
    await ns.says('InputReady', saying('Secret credential does not exist'));
    await ns.put(secret('credential', { AC_ID: 'abc', AC_SECRET: 'secret-pw-1' }));
    await ns.rolledFrom(before);
    const options = [
      'auth_type',
      'application_credential_id',
      'application_credential_secret',
      'service_type',
      'password',
    ];
    expect(await Promise.all(options.map((option) => authtoken(ns, option)))).toEqual([
      'v3applicationcredential',
      'abc',
      'secret-pw-1',
      'placement',
      undefined,
    ]);
  },
);

test.concurrent(
  'the next release is checked, its schema synced, its pods rolled and its data migrated',
  async () => {
    const ns = await cloudWith(api({ containerImage: 'release-9' }));
    await ns.ready();
    const table = [
      '+---+',
      '| Check: Roots |',
      '| Result: Failure |',
      '| Details: One is |',
      '|  missing. |',
      '+---+',
    ];
    await suite.kubelet.decide(ns.namespace, ({ spec }) =>
      spec.containers[0].command.includes('check') ? { crashesWith: table.join('\n') } : 'works',
    );
    await ns.setSpec({ containerImage: 'release-10' });
    await ns.says('DBCheckReady', saying('Check: Roots Result: Failure Details: One is missing.'));
    const before = ns.writes().length;
    await suite.kubelet.decide(ns.namespace, () => 'works');
    expect((await ns.ready()).status.release).toEqual({ current: '10.0.0', requested: '10.0.0' });
    expect(
      ns
        .writes()
        .slice(before)
        .filter(
          ({ verb, resource }) => resource === 'deployments' || (resource === 'jobs' && verb === 'create'),
        )
        .map(({ name }) => name),
    ).toEqual(['placement-db-expand', 'placement', 'placement-db-migrate', 'placement-db-sync']);
  },
);

test.concurrent(
  'the schema is migrated again on another database instance, and a Job with a bad image is replaced',
  async () => {
    const ns = await cloudWith(api({ containerImage: 'missing' }));
    await ns.says('ReleaseReady', saying('the image missing cannot be pulled'));
    await ns.setSpec({ containerImage: 'placement:1' });
    await ns.ready();
    const first = await ns.get(Job, 'placement-db-sync');
    expect(first.spec).toMatchObject({
      ttlSecondsAfterFinished: 600,
      template: { spec: { restartPolicy: 'OnFailure' } },
    });

    await suite.mariadb.provide(ns.namespace, 'other');
    await ns.setSpec({ databaseInstance: 'other' });
    const { status } = await ns.ready();
    const second = await ns.get(Job, 'placement-db-sync');
    expect([status.databaseHostname, second.status.succeeded]).toEqual([`other.${ns.namespace}.svc`, 1]);
    expect(second.metadata.uid).not.toBe(first.metadata.uid);
  },
);

test.concurrent(
  'it is not ready in the middle of a rollout, scales with kubectl, and has a budget above one replica',
  async () => {
    const ns = await cloudWith(api());
    await ns.ready();
    const [old] = await ns.apiPods();
    await suite.kubelet.decide(ns.namespace, (pod) =>
      isApiPod(pod) && pod.metadata.labels.service === 'placement' && pod.metadata.uid !== old.metadata.uid
        ? 'hangs'
        : 'works',
    );
    await ns.put(passwords({ PlacementPassword: 'placement-pw-2' }));
    await ns.eventually(async () => expect(await ns.apiPods()).toHaveLength(2));
    expect((await ns.says('Ready', { status: 'False', ...saying('rolling out') })).status.readyCount).toBe(1);
    await suite.kubelet.decide(ns.namespace, () => 'works');

    const scale = (replicas) =>
      suite.lab.kubectl(['scale', 'placementapi/placement', '-n', ns.namespace, `--replicas=${replicas}`]);
    await scale(3);
    expect([
      (await ns.ready()).status.readyCount,
      (await ns.get(PodDisruptionBudget)).spec.minAvailable,
    ]).toEqual([3, 2]);
    await scale(0);
    expect([(await ns.ready()).status.readyCount, await ns.get(PodDisruptionBudget)]).toEqual([0, undefined]);
  },
);

test.concurrent(
  'a second one says why it does not serve, and touches nothing, also when it goes',
  async () => {
    const ns = await cloudWith(api({}, 'zzz'));
    await ns.ready(PlacementApi, 'zzz');
    await ns.put(api({ serviceUser: 'other' }, 'aaa'));
    await ns.says('Stalled', saying('PlacementAPI zzz already serves'), PlacementApi, 'aaa');
    await ns.delete(PlacementApi, 'aaa');
    await ns.gone(PlacementApi, 'aaa');
    for (const kind of [MariaDbDatabase, MariaDbAccount, KeystoneService, KeystoneEndpoint])
      expect((await ns.get(kind)).metadata.finalizers).toContain(FINALIZER);
    expect(
      ns
        .writes()
        .filter(
          ({ name, resource }) =>
            name.includes('aaa') && !resource.startsWith('placementapis') && resource !== 'events',
        ),
    ).toEqual([]);
    expect((await ns.get(KeystoneService)).spec.serviceUser).toBe('placement');
  },
);

test.concurrent(
  'overrides reach the Services and leave them again, and a load balancer is waited for',
  async () => {
    const metadata = { labels: { team: 'a' }, annotations: { note: 'b' } };
    const ns = await cloudWith(
      api(
        publicService({
          metadata,
          spec: { type: 'LoadBalancer' },
          endpointURL: 'https://placement.example.org',
        }),
      ),
    );
    await ns.says('CreateServiceReady', saying('Service placement-public has no address'));
    await ns.setStatus(Service, 'placement-public', {
      loadBalancer: { ingress: [{ ip: '192.0.2.80', ipMode: 'VIP' }] },
    });
    await ns.ready();
    const labels = { service: 'placement', owner: 'placement', endpoint: 'public' };
    const service = await ns.get(Service, 'placement-public');
    expect(service.spec.ports).toMatchObject([{ name: 'placement-public', port: 8778 }]);
    expect([service.metadata.labels, service.metadata.annotations, ns.catalog().public]).toEqual([
      { ...labels, team: 'a' },
      {
        endpoint: 'public',
        note: 'b',
        'core.openstack.org/ingress_create': 'false',
        'dnsmasq.network.openstack.org/hostname': `placement-public.${ns.namespace}.svc`,
      },
      'https://placement.example.org',
    ]);

    await ns.setSpec({ override: null });
    await ns.ready();
    const plain = await ns.get(Service, 'placement-public');
    expect([plain.metadata.labels, plain.metadata.annotations, plain.spec.type]).toEqual([
      labels,
      { endpoint: 'public', 'core.openstack.org/ingress_create': 'true' },
      'ClusterIP',
    ]);

    // Its catalog entry can be deleted, and comes back.
    const { uid } = (await ns.get(KeystoneEndpoint)).metadata;
    await ns.delete(KeystoneEndpoint);
    await ns.until(KeystoneEndpoint, 'placement', (live) =>
      expect([live.metadata.uid === uid, live.status.endpoints.length]).toEqual([false, 2]),
    );
  },
);

test.concurrent('bad input is refused with its cause', async () => {
  const ns = await namespaceWith(
    passwords({ PlacementPassword: 'a\\$b' }),
    api({ tls: { api: { public: { secretName: 'only' } } } }),
  );
  await ns.says('InputReady', saying('PlacementPassword', 'a backslash', 'oslo.config cannot carry'));
  await ns.put(passwords());
  await ns.says('TLSInputReady', {
    status: 'False',
    ...saying('spec.tls.api.internal.secretName is not set'),
  });
  await ns.setSpec({
    topologyRef: { name: 'a', namespace: 'other' },
    override: { probes: { livenessProbes: { type: 'Exec' } } },
  });
  await ns.says('Stalled', saying('spec.override.probes.livenessProbes', 'needs a command'));
  await expect(ns.setSpec({ defaultConfigOverwrite: { 'placement.conf': '' } })).rejects.toThrow(
    'Only the following keys are valid: policy.yaml',
  );
  await expect(ns.setSpec({ override: { service: { admin: {} } } })).rejects.toThrow(
    'the only keys are public and internal',
  );

  const dotted = await namespaceWith(api({}, 'a.b'));
  await dotted.says('Stalled', saying('metadata.name', 'without dots'), PlacementApi, 'a.b');
});

test.concurrent(
  "started on what the original left, it keeps the old pods' files until its own pods serve, and the log sidecar goes",
  async () => {
    const ns = await cloudWith({
      ...api(),
      metadata: {
        name: 'placement',
        annotations: { 'plinth.internal/paused': 'true' },
        finalizers: [FINALIZER],
      },
    });
    const original = suite.lab.connect('manager');
    const ownerReferences = [controllerReference(await ns.get(PlacementApi))];
    const leave = (kind, name, fields) =>
      original.create(kind, complete(kind, { metadata: { ...ns.ref(name), ownerReferences }, ...fields }));
    const labels = { service: 'placement', owner: 'placement' };
    const container = (name, ...args) => ({
      name,
      image: 'kolla',
      args,
      env: [{ name: 'KOLLA_CONFIG_STRATEGY', value: 'COPY_ALWAYS' }],
      volumeMounts: [{ name: 'logs', mountPath: '/var/log/placement' }],
      securityContext: {
        runAsNonRoot: true,
        allowPrivilegeEscalation: false,
        capabilities: { drop: ['ALL'] },
        seccompProfile: { type: 'RuntimeDefault' },
      },
    });
    const pod = {
      containers: [container('placement-log', 'tail'), container('placement-api', 'kolla_start')],
      volumes: [{ name: 'logs', emptyDir: {} }],
    };
    const before = await leave(Deployment, 'placement', {
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    });
    await leave(Role, 'placement-placement-role', {
      rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['create', 'delete'] }],
    });
    const { data } = await leave(Secret, 'placement-config-data', {
      data: secret('', { 'placement-api-config.json': '{}' }).data,
    });
    await ns.eventually(async () => expect((await ns.apiPods())[0]?.status.phase).toBe('Running'));

    const isNewApiPod = ({ metadata, spec }) =>
      metadata.labels.service === 'placement' && spec.containers[0].command?.includes('serve');
    await suite.kubelet.decide(ns.namespace, (each) => (isNewApiPod(each) ? 'hangs' : 'works'));
    await ns.patch(PlacementApi, 'placement', { metadata: { annotations: null } });
    await ns.says('DeploymentReady', saying('rolling out'));
    expect((await ns.get(Secret, 'placement-config-data')).data).toEqual(data);

    await suite.kubelet.decide(ns.namespace, () => 'works');
    await ns.ready();
    await ns.gone(Secret, 'placement-config-data');
    const after = await ns.get(Deployment);
    expect([
      after.metadata.uid,
      (await ns.apiPods()).map(({ spec }) => spec.containers.map(({ name }) => name)),
    ]).toEqual([before.metadata.uid, [['placement-api']]]);
    expect(
      JSON.stringify([
        after.spec,
        Object.keys(await ns.files()),
        (await ns.get(Role, 'placement-placement-role')).rules,
      ]),
    ).not.toMatch(/kolla|"logs"|config\.json|"pods"/i);
  },
);

test.concurrent('deleting the namespace leaves no finalizer', async () => {
  const ns = await cloudWith(api());
  await ns.ready();
  await suite.lab.client.delete(Namespace, { name: ns.namespace });
  for (const kind of [PlacementApi, KeystoneService, KeystoneEndpoint, MariaDbDatabase, MariaDbAccount])
    await ns.gone(kind);
  await ns.gone(KeystoneApi, 'keystone');
});
