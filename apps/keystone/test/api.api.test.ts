import { KeystoneApi, KeystoneService } from '@plinth/api-keystone';
import {
  ConfigMap,
  CronJob,
  Deployment,
  Event,
  Job,
  Pod,
  PodDisruptionBudget,
  Role,
  Secret,
  Service,
} from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { MariaDbAccount, MariaDbDatabase, Memcached, Route, Topology } from '@plinth/api-openstack';
import { isReleaseQuery } from '@plinth/lab-stand-ins';
import { saying } from '@plinth/lab-stand-ins/testing';
import { parse } from 'yaml';
import {
  api,
  certificates,
  login,
  memcached,
  object,
  passwords,
  secret,
  service,
  standalone,
  TLS,
  valuesOf,
} from './fixtures';
import { readyStage, stageWith, startKeystone, useLab, world } from './harness';

useLab();

const FINALIZER = 'openstack.org/keystoneapi';
const podOf = (workload) => (workload.spec.jobTemplate ?? workload).spec.template.spec;
const envOf = (workload) =>
  Object.fromEntries(
    podOf(workload).containers[0].env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]),
  );
const configOf = async (stage, name = 'keystone') => valuesOf(await stage.get(Secret, `${name}-config-data`));
const isApiPod = ({ metadata }) => metadata.ownerReferences[0].kind === 'ReplicaSet';
const failAfterQuery = (stage, fate) =>
  world.kubelet.decide(stage.namespace, (pod) => (isReleaseQuery(pod) ? 'works' : fate));
const holds = (stage, kind, name, expected) =>
  stage.until(kind, name, ({ metadata }) =>
    expect((metadata.finalizers ?? []).some((each) => each.startsWith(FINALIZER))).toBe(expected),
  );

describe('a KeystoneAPI', () => {
  test('waits for each thing that it needs, names it, and goes on when it appears', async () => {
    const stage = await stageWith(
      api(
        {
          databaseInstance: 'other',
          tls: TLS,
          networkAttachments: ['internalapi'],
          topologyRef: { name: 'spread' },
        },
        'identity',
      ),
    );
    const says = (type, expected) => stage.says(type, expected, KeystoneApi, 'identity');
    const first = await says('InputReady', {
      reason: 'Error',
      severity: 'Warning',
      ...saying('Input data resources missing', 'Secret osp-secret'),
    });
    expect(first.status.conditions).toContainEqual(
      expect.objectContaining({
        type: 'DBSyncReady',
        status: 'Unknown',
        reason: 'Init',
        message: 'DBsync not started',
      }),
    );
    await stage.put(passwords());
    await says('DBReady', saying('app=mariadb,cr=mariadb-other'));
    await world.mariadb.provide(stage.namespace, 'other');
    await says(
      'MemcachedReady',
      saying(' Memcached instance has not been provisioned', 'Memcached memcached does not exist'),
    );
    await stage.put(memcached());
    await says('TLSInputReady', saying('TLSInput is missing', 'cert-keystone-public-svc'));
    await stage.put(...certificates(stage.namespace));
    await says('NetworkAttachmentsReady', { message: 'NetworkAttachment resources missing: internalapi' });
    await stage.put(
      object(NetworkAttachmentDefinition, 'internalapi', {
        spec: { config: '{"ipam":{"gateway":"10.0.0.1"}}' },
      }),
    );
    await says('TopologyReady', saying('Topology spread does not exist'));
    const constraint = { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'ScheduleAnyway' };
    await stage.put(object(Topology, 'spread', { spec: { topologySpreadConstraints: [constraint] } }));
    await says('NetworkAttachmentsReady', saying('not every pod has an address'));
    const [pod] = await stage.apiPods();
    const network = `${stage.namespace}/internalapi`;
    await stage.patch(Pod, pod.metadata.name, {
      metadata: {
        annotations: {
          'k8s.v1.cni.cncf.io/network-status': JSON.stringify([{ name: network, ips: ['10.0.0.9'] }]),
        },
      },
    });

    const { status } = await stage.ready(KeystoneApi, 'identity');
    expect(status).toMatchObject({
      apiEndpoints: {
        public: `https://identity-public.${stage.namespace}.svc:5000`,
        internal: `https://identity-internal.${stage.namespace}.svc:5000`,
      },
      databaseHostname: `other.${stage.namespace}.svc`,
      region: 'regionOne',
      readyCount: 1,
      networkAttachments: { [network]: ['10.0.0.9'] },
      lastAppliedTopology: { name: 'spread' },
    });
    expect(JSON.parse(pod.metadata.annotations['k8s.v1.cni.cncf.io/networks'])).toEqual([
      {
        name: 'internalapi',
        namespace: stage.namespace,
        interface: 'internalapi',
        'default-route': ['10.0.0.1'],
      },
    ]);
    expect([pod.spec.affinity, pod.spec.topologySpreadConstraints]).toEqual([
      undefined,
      [{ ...constraint, labelSelector: { matchLabels: { service: 'keystone', owner: 'identity' } } }],
    ]);
    expect((await stage.get(Topology, 'spread')).metadata.finalizers).toEqual([`${FINALIZER}-identity`]);

    // Whatever the object and the instance are called, the schema that is made is the one that is used.
    const database = await stage.get(MariaDbDatabase);
    const account = await stage.get(MariaDbAccount);
    const config = await configOf(stage, 'identity');
    expect(database).toMatchObject({ metadata: { labels: { dbName: 'other' } }, spec: { name: 'keystone' } });
    expect(account.spec).toMatchObject({
      userName: expect.stringMatching(/^keystone_[0-9a-f]{4}$/),
      secret: 'keystone-db-secret',
    });
    expect(config['keystone.conf']).toContain(`mysql+pymysql://other.${stage.namespace}.svc/keystone?`);
    expect(config['keystone.conf']).toContain(
      `backend=dogpile.cache.memcached\nmemcache_servers=inet:memcached-0.memcached.${stage.namespace}.svc:11211`,
    );
    const password = valuesOf(await stage.get(Secret, 'keystone-db-secret')).DatabasePassword;
    expect([password, config['my.cnf']]).toEqual([
      expect.stringMatching(/^[0-9a-f]{32}$/),
      `[client]\nuser="${account.spec.userName}"\npassword="${password}"\nssl=0\n`,
    ]);
  });

  test('keeps passwords in Secrets alone, gives its pods no rights on pods, and hands the spec on as it is', async () => {
    const volume = (name, propagation) => ({
      propagation,
      volumes: [{ name, emptyDir: {} }],
      mounts: [{ name, mountPath: `/${name}` }],
    });
    const stage = await readyStage({
      adminUser: '$(HOME)',
      nodeSelector: { role: 'identity' },
      trustFlushArgs: ' --date  01-01-2020',
      trustFlushSuspend: true,
      preserveJobs: true,
      defaultConfigOverwrite: { 'policy.yaml': 'a: b' },
      customServiceConfig: '[DEFAULT]\ndebug=true',
      extraMounts: [{ extraVol: [volume('ours', ['Keystone']), volume('theirs', ['Nova'])] }],
    });
    const workloads = (await Promise.all([Deployment, Job, CronJob].map((kind) => stage.list(kind)))).flat();
    const others = await Promise.all(
      [KeystoneApi, ConfigMap, Pod, Event, Service].map((kind) => stage.list(kind)),
    );
    expect(
      JSON.stringify([workloads, others, valuesOf(await stage.get(Secret, 'keystone-scripts'))]),
    ).not.toMatch(/-pw-1|set -\w*x/);
    expect(workloads.map((workload) => podOf(workload).nodeSelector)).toEqual(
      Array(5).fill({ role: 'identity' }),
    );
    expect(
      (await stage.get(Role, 'keystone-keystone-role')).rules.flatMap(({ resources }) => resources),
    ).toEqual(['securitycontextconstraints']);

    const [deployment, bootstrap, , , cron] = workloads;
    expect(envOf(bootstrap)).toMatchObject({
      OS_BOOTSTRAP_USERNAME: '$$(HOME)',
      OS_BOOTSTRAP_PASSWORD: { secretKeyRef: { name: 'osp-secret', key: 'AdminPassword' } },
    });
    expect([podOf(cron).containers[0].command.slice(-3), cron.spec.suspend]).toEqual([
      ['trust_flush', '--date', '01-01-2020'],
      true,
    ]);
    expect(podOf(deployment).volumes.find(({ name }) => name === 'config-data').secret.items).toEqual(
      expect.arrayContaining([
        { key: 'policy.yaml', path: 'policy.yaml' },
        { key: 'custom.conf', path: 'keystone.conf.d/custom.conf' },
      ]),
    );
    expect(await configOf(stage)).toMatchObject({
      'policy.yaml': 'a: b',
      'custom.conf': '[DEFAULT]\ndebug=true',
    });
    expect(
      workloads.map((workload) =>
        podOf(workload)
          .volumes.map(({ name }) => name)
          .filter((name) => /ours|theirs/.test(name)),
      ),
    ).toEqual([['ours'], [], [], [], []]);

    expect(bootstrap.spec.ttlSecondsAfterFinished).toBeUndefined();
    await stage.setSpec({ preserveJobs: false });
    const patched = await stage.until(Job, 'keystone-bootstrap', ({ spec }) =>
      expect(spec.ttlSecondsAfterFinished).toBe(600),
    );
    expect(patched.metadata.uid).toBe(bootstrap.metadata.uid);
  });

  test.each([
    [{ passwordSelectors: { admin: 'Other' } }, 'Secret osp-secret has no value for the key Other'],
    [
      { defaultConfigOverwrite: { 'custom.conf': '' } },
      'spec.defaultConfigOverwrite[custom.conf] would replace a generated file',
    ],
    [{ fernetMaxActiveKeys: 4 }, 'is 4, but 5 keys are needed'],
    [{ customServiceConfig: '[token]\nexpiration = 604800' }, 'is 5, but 11 keys are needed'],
    [
      { externalKeystoneAPI: true },
      'spec.externalKeystoneAPI needs spec.override.service.public.endpointURL',
    ],
    [{ databaseUser: 'other' }, 'spec.databaseUser is other'],
    [
      { passwordSelectors: { database: 'PlacementPassword' } },
      'PlacementPassword of Secret osp-secret differs from its DatabasePassword',
    ],
  ])('with %j is stalled on its input, and starts nothing', async (spec, cause) => {
    const stage = await stageWith(passwords(), api(spec));
    await stage.says('Stalled', saying('Input data error occurred', cause));
    expect([await stage.list(Job), await stage.list(MariaDbDatabase)]).toEqual([[], []]);
  });

  test('reruns bootstrap for a new admin password under the selected key, and only then publishes it', async () => {
    const stage = await stageWith(
      passwords({ Other: 'other-pw-1' }),
      login(),
      standalone({ passwordSelectors: { admin: 'Other' } }),
    );
    await stage.ready();
    const published = async () =>
      parse(valuesOf(await stage.get(Secret, 'openstack-config-secret'))['secure.yaml']).clouds.default.auth
        .password;
    await world.kubelet.decide(stage.namespace, () => 'hangs');
    await stage.put(passwords({ Other: 'other-pw-2' }));
    await stage.says('BootstrapReady', {
      reason: 'Requested',
      severity: 'Info',
      message: 'Bootstrap in progress',
    });
    expect([await published(), stage.cloud.all('users')[0].password]).toEqual(['other-pw-1', 'other-pw-1']);
    await world.kubelet.decide(stage.namespace, () => 'works');
    await stage.ready();
    expect([await published(), stage.cloud.all('users')[0].password]).toEqual(['other-pw-2', 'other-pw-2']);
    expect(
      parse((await stage.get(ConfigMap, 'openstack-config')).data['clouds.yaml']).clouds.default,
    ).toEqual({
      region_name: 'regionOne',
      auth: {
        auth_url: `http://keystone-public.${stage.namespace}.svc:5000`,
        project_name: 'admin',
        username: 'admin',
        user_domain_name: 'Default',
        project_domain_name: 'Default',
      },
    });
  });

  test('runs bootstrap again when the password goes back while a newer one is being set', async () => {
    const stage = await readyStage();
    await world.kubelet.decide(stage.namespace, () => 'hangs');
    await stage.put(passwords({ AdminPassword: 'admin-pw-2' }));
    await stage.eventually(async () =>
      expect(
        (await stage.list(Pod)).filter((pod) => !isApiPod(pod)).map(({ status }) => status.phase),
      ).toContain('Running'),
    );
    const second = await stage.get(Job, 'keystone-bootstrap');
    await stage.put(passwords());
    await stage.says('BootstrapReady', saying('has to finish first'));
    await world.kubelet.decide(stage.namespace, () => 'works');
    const { status } = await stage.ready();
    const { metadata } = await stage.get(Job, 'keystone-bootstrap');
    expect([metadata.uid === second.metadata.uid, metadata.annotations.hash]).toEqual([
      false,
      status.hash.bootstrap,
    ]);
  });

  test('gives a failing Job a new start when the configuration is corrected', async () => {
    const stage = await stageWith(passwords(), login());
    await failAfterQuery(stage, { crashesWith: 'ConfigFileParseError: bad' });
    await stage.put(standalone({ customServiceConfig: 'nonsense' }));
    await stage.says('DBSyncReady', saying('ConfigFileParseError'));
    const { uid } = (await stage.get(Job, 'keystone-db-sync')).metadata;
    await stage.setSpec({ customServiceConfig: '' });
    await stage.until(Job, 'keystone-db-sync', ({ metadata }) => expect(metadata.uid).not.toBe(uid));
  });

  test('replaces a Job that cannot start or has crashed, but never one that is running', async () => {
    const stage = await stageWith(passwords(), login());
    await failAfterQuery(stage, 'hangs');
    await stage.put(standalone({ containerImage: 'missing' }));
    await stage.says('ReleaseReady', saying('Release error occurred', 'the image missing cannot be pulled'));
    await stage.setSpec({ containerImage: 'first' });
    await stage.eventually(async () =>
      expect(
        (await stage.list(Pod))
          .filter((pod) => !isReleaseQuery(pod))
          .map(({ status }) => status.containerStatuses?.[0]),
      ).toMatchObject([{ image: 'first', state: { running: {} } }]),
    );
    await stage.setSpec({ containerImage: 'second' });
    await stage.says('DBSyncReady', saying('has to finish first'));
    await failAfterQuery(stage, {
      crashesWith: 'Traceback\nValueError: database-pw-1 is wrong\n(see the manual)',
    });
    await stage.until(Job, 'keystone-db-sync', (job) =>
      expect(podOf(job).containers[0].image).toBe('second'),
    );
    await stage.says('DBSyncReady', saying('exits with code 1: ValueError: [redacted] is wrong'));
  });

  test('is not ready while new pods crash beside an old one, and lets go of the old cache and account only after the rollout', async () => {
    const stage = await stageWith(passwords(), memcached(), memcached('next'), api());
    await stage.ready();
    const [old] = await stage.apiPods();
    await world.kubelet.decide(stage.namespace, (pod) =>
      isApiPod(pod) && pod.metadata.uid !== old.metadata.uid ? { crashesWith: 'no' } : 'works',
    );
    await stage.setSpec({ memcachedInstance: 'next', databaseAccount: 'next' });
    expect(
      (await stage.says('DeploymentReady', { status: 'False', ...saying('exits with code 1: no') })).status
        .readyCount,
    ).toBe(1);
    for (const name of ['memcached', 'next']) await holds(stage, Memcached, name, true);
    await holds(stage, MariaDbAccount, 'keystone', true);

    await world.kubelet.decide(stage.namespace, () => 'works');
    await stage.ready();
    await holds(stage, Memcached, 'memcached', false);
    await holds(stage, MariaDbAccount, 'keystone', false);
    await holds(stage, MariaDbAccount, 'next', true);
  });

  test('its tuning fields reach the configuration, and debug holds a container asleep', async () => {
    const externalCache = { servers: ['one.example.org:11211', '[fd00::1]:11211'] };
    const stage = await readyStage({
      externalCache,
      apiTimeout: 90,
      httpdCustomization: { processNumber: 2 },
      enableSecureRBAC: false,
      fernetMaxActiveKeys: 6,
    });
    const config = await configOf(stage);
    expect(config['keystone.conf'].split('\n')).toEqual(
      expect.arrayContaining([
        'backend=dogpile.cache.pymemcache',
        `memcache_servers=${externalCache.servers}`,
        'enforce_scope=false',
        'max_active_keys=6',
      ]),
    );
    expect(config['httpd.conf'].match(/TimeOut \d+|processes=\d+/g)).toEqual([
      'TimeOut 90',
      'processes=2',
      'TimeOut 90',
      'processes=2',
    ]);

    await stage.setSpec({ databaseAccount: 'keystone', debug: { service: true, dbSync: true } });
    await stage.ready();
    const workloads = [
      await stage.get(Deployment),
      await stage.get(CronJob, 'keystone-cron'),
      await stage.get(Job, 'keystone-db-sync'),
      await stage.get(Job, 'keystone-bootstrap'),
    ];
    const containers = workloads.map((workload) => podOf(workload).containers[0]);
    expect(
      containers.filter(({ command }) => command.join().includes('sleep')).map(({ name }) => name),
    ).toEqual(['keystone-api', 'keystone-cron', 'keystone-db-sync']);
    expect(containers[0].livenessProbe.exec.command).toEqual(['/bin/true']);
  });

  test('scales with kubectl, has a disruption budget above one replica, and is ready at none', async () => {
    const stage = await readyStage();
    const scale = async (replicas) => {
      await world.lab.kubectl([
        'scale',
        'keystoneapi/keystone',
        `--replicas=${replicas}`,
        '-n',
        stage.namespace,
      ]);
      return [
        (await stage.ready()).status.readyCount,
        (await stage.get(PodDisruptionBudget))?.spec.minAvailable,
      ];
    };
    expect([await scale(3), await scale(0)]).toEqual([
      [3, 2],
      [0, undefined],
    ]);
  });

  test('a second one says why it does not serve, and touches nothing, also when it goes', async () => {
    const stage = await stageWith(passwords(), memcached(), api(), service());
    await stage.ready(KeystoneService, 'placement');
    await world.app.idle();
    const writes = stage.writes().length;
    await stage.put(api({ replicas: 5 }, 'another'));
    await stage.says('InputReady', saying('KeystoneAPI keystone already serves'), KeystoneApi, 'another');
    await world.app.idle();
    await stage.ready(KeystoneService, 'placement');
    await stage.delete(KeystoneApi, 'another');
    await stage.gone(KeystoneApi, 'another');
    expect(
      stage
        .writes()
        .slice(writes)
        .filter(
          ({ name, resource }) =>
            !['another', 'plinth.keystone.keystoneapi.another'].includes(name) && resource !== 'events',
        ),
    ).toEqual([]);
    await stage.ready();
  });
});

describe('exposure', () => {
  const giveAddress = (stage, name) =>
    stage.setStatus(Service, name, { loadBalancer: { ingress: [{ hostname: 'lb.example.org' }] } });

  test('overrides are merged, a load balancer is waited for, and what leaves the spec leaves the Service', async () => {
    const override = {
      endpointURL: 'https://identity.example.org',
      metadata: { labels: { a: 'b' }, annotations: { c: 'd' } },
      spec: { type: 'LoadBalancer' },
    };
    const stage = await stageWith(
      passwords(),
      login(),
      standalone({ override: { service: { public: override } } }),
    );
    await stage.says('CreateServiceReady', saying('Service keystone-public has no address'));
    await giveAddress(stage, 'keystone-public');
    expect((await stage.ready()).status.apiEndpoints.public).toBe('https://identity.example.org');
    const labels = { service: 'keystone', owner: 'keystone', endpoint: 'public' };
    const dnsName = { 'dnsmasq.network.openstack.org/hostname': `keystone-public.${stage.namespace}.svc` };
    const { metadata } = await stage.get(Service, 'keystone-public');
    expect([metadata.labels, metadata.annotations]).toEqual([
      { ...labels, a: 'b' },
      { c: 'd', endpoint: 'public', 'core.openstack.org/ingress_create': 'false', ...dnsName },
    ]);

    await stage.put(standalone());
    await stage.ready();
    const plain = await stage.get(Service, 'keystone-public');
    expect([plain.metadata.labels, plain.metadata.annotations, plain.spec.type]).toEqual([
      labels,
      { endpoint: 'public', 'core.openstack.org/ingress_create': 'true' },
      'ClusterIP',
    ]);
    await expect(stage.setSpec({ override: { service: { admin: {} } } })).rejects.toThrow(
      'the only keys are public and internal',
    );
  });

  test("an older manifest gets a Route, until MetalLB serves its public endpoint; MetalLB's annotations follow the spec", async () => {
    const stage = await stageWith(passwords(), memcached(), api({ databaseUser: 'keystone' }));
    await stage.says('ExposeServiceReady', saying('Route keystone-public has no host yet'));
    await stage.patch(Route, 'keystone-public', { spec: { host: 'keystone.apps.example.org' } });
    expect((await stage.ready()).status).toMatchObject({
      apiEndpoints: { public: 'http://keystone.apps.example.org' },
      databaseHostname: 'openstack',
    });
    expect([(await stage.get(MariaDbDatabase)).spec.secret, await stage.list(MariaDbAccount)]).toEqual([
      'osp-secret',
      [],
    ]);

    const metalLb = (expected) =>
      stage.until(Service, 'keystone-public', ({ metadata }) =>
        expect(
          Object.entries(metadata.annotations)
            .flatMap(([key, value]) => (key.startsWith('metallb') ? `${key.split('/')[1]}=${value}` : []))
            .sort(),
        ).toEqual(expected),
      );
    await stage.setSpec({
      externalEndpoints: [
        { endpoint: 'public', ipAddressPool: 'one', loadBalancerIPs: ['192.0.2.1', '192.0.2.2'] },
      ],
    });
    await metalLb(['address-pool=one', 'allow-shared-ip=one', 'loadBalancerIPs=192.0.2.1,192.0.2.2']);
    await stage.gone(Route, 'keystone-public');
    await stage.setSpec({
      externalEndpoints: [{ endpoint: 'public', ipAddressPool: 'two', sharedIP: false }],
    });
    await metalLb(['address-pool=two']);
  });

  test('one certificate for two endpoints is refused, and a renewed one rolls the pods', async () => {
    const stage = await readyStage();
    await stage.put(
      ...certificates(stage.namespace),
      standalone({ tls: { api: { public: TLS.api.public } } }),
    );
    await stage.says('TLSInputReady', saying('spec.tls.api.internal.secretName is not set'));
    await stage.put(standalone({ tls: TLS }));
    const before = await stage.ready();
    await stage.put(
      secret(TLS.api.public.secretName, { 'tls.crt': '-----BEGIN renewed', 'tls.key': '-----BEGIN renewed' }),
    );
    const { status } = await stage.rolledFrom(before);
    expect(envOf(await stage.get(Deployment)).CONFIG_HASH).toBe(status.hash.input);
  });
});

test('a converged namespace causes no write, also from a new process and once its Jobs are gone', async () => {
  const stage = await stageWith(
    passwords(),
    memcached(),
    api({ replicas: 2, resources: { requests: { cpu: 1, memory: '1Gi' } } }),
  );
  await stage.ready();
  await world.app.stop('SIGTERM');
  for (const { metadata } of await stage.list(Job)) await stage.delete(Job, metadata.name);
  const writes = stage.writes().length;
  await startKeystone(`--namespaces=${stage.namespace}`);
  await world.app.reactsTo(() =>
    stage.patch(KeystoneApi, 'keystone', { metadata: { annotations: { poked: 'yes' } } }),
  );
  expect(stage.writes().slice(writes)).toEqual([]);
});
