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
import { saying, suite } from '@plinth/lab/testing';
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
import { namespaceWith, readyNamespace, startKeystone, useKeystone } from './setup';

useKeystone();

const FINALIZER = 'openstack.org/keystoneapi';
const podOf = (workload) => (workload.spec.jobTemplate ?? workload).spec.template.spec;
const envOf = (workload) =>
  Object.fromEntries(
    podOf(workload).containers[0].env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]),
  );
const isApiPod = ({ metadata }) => metadata.ownerReferences[0].kind === 'ReplicaSet';
const failAfterQuery = (ns, result) =>
  suite.kubelet.decide(ns.namespace, (pod) => (isReleaseQuery(pod) ? 'works' : result));
const holds = (ns, kind, name, expected) =>
  ns.until(kind, name, ({ metadata }) =>
    expect((metadata.finalizers ?? []).some((each) => each.startsWith(FINALIZER))).toBe(expected),
  );

describe('a KeystoneAPI', () => {
  test.concurrent('waits for each thing that it needs, names it, and goes on when it appears', async () => {
    const ns = await namespaceWith(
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
    const says = (type, expected) => ns.says(type, expected, KeystoneApi, 'identity');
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
    await ns.put(passwords());
    await says('DBReady', saying('app=mariadb,cr=mariadb-other'));
    await suite.mariadb.provide(ns.namespace, 'other');
    await says(
      'MemcachedReady',
      saying(' Memcached instance has not been provisioned', 'Memcached memcached does not exist'),
    );
    await ns.put(memcached());
    await says('TLSInputReady', saying('TLSInput is missing', 'cert-keystone-public-svc'));
    await ns.put(...certificates(ns.namespace));
    await says('NetworkAttachmentsReady', { message: 'NetworkAttachment resources missing: internalapi' });
    await ns.put(
      object(NetworkAttachmentDefinition, 'internalapi', {
        spec: { config: '{"ipam":{"gateway":"10.0.0.1"}}' },
      }),
    );
    await says('TopologyReady', saying('Topology spread does not exist'));
    const constraint = { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'ScheduleAnyway' };
    await ns.put(object(Topology, 'spread', { spec: { topologySpreadConstraints: [constraint] } }));
    await says('NetworkAttachmentsReady', saying('not every pod has an address'));
    const [pod] = await ns.apiPods();
    const network = `${ns.namespace}/internalapi`;
    await ns.patch(Pod, pod.metadata.name, {
      metadata: {
        annotations: {
          'k8s.v1.cni.cncf.io/network-status': JSON.stringify([{ name: network, ips: ['10.0.0.9'] }]),
        },
      },
    });

    const { status } = await ns.ready(KeystoneApi, 'identity');
    expect(status).toMatchObject({
      apiEndpoints: {
        public: `https://identity-public.${ns.namespace}.svc:5000`,
        internal: `https://identity-internal.${ns.namespace}.svc:5000`,
      },
      databaseHostname: `other.${ns.namespace}.svc`,
      region: 'regionOne',
      readyCount: 1,
      networkAttachments: { [network]: ['10.0.0.9'] },
      lastAppliedTopology: { name: 'spread' },
    });
    expect(JSON.parse(pod.metadata.annotations['k8s.v1.cni.cncf.io/networks'])).toEqual([
      {
        name: 'internalapi',
        namespace: ns.namespace,
        interface: 'internalapi',
        'default-route': ['10.0.0.1'],
      },
    ]);
    expect([pod.spec.affinity, pod.spec.topologySpreadConstraints]).toEqual([
      undefined,
      [
        {
          ...constraint,
          labelSelector: { matchLabels: { service: 'keystone', owner: 'identity', component: 'api' } },
        },
      ],
    ]);
    expect((await ns.get(Topology, 'spread')).metadata.finalizers).toEqual([`${FINALIZER}-identity`]);

    // Whatever the object and the instance are called, the schema that is made is the one that is used.
    const database = await ns.get(MariaDbDatabase);
    const account = await ns.get(MariaDbAccount);
    const config = await ns.files();
    expect(database).toMatchObject({ metadata: { labels: { dbName: 'other' } }, spec: { name: 'keystone' } });
    expect(account.spec).toMatchObject({
      userName: expect.stringMatching(/^keystone_[0-9a-f]{4}$/),
      secret: 'keystone-db-secret',
    });
    expect(config['keystone.conf']).toContain(`mysql+pymysql://other.${ns.namespace}.svc/keystone?`);
    expect(config['keystone.conf']).toContain(
      `backend=dogpile.cache.memcached\nmemcache_servers=inet:memcached-0.memcached.${ns.namespace}.svc:11211`,
    );
    const password = valuesOf(await ns.get(Secret, 'keystone-db-secret')).DatabasePassword;
    expect([password, config['my.cnf']]).toEqual([
      expect.stringMatching(/^[0-9a-f]{32}$/),
      `[client]\nuser="${account.spec.userName}"\npassword="${password}"\nssl=0\n`,
    ]);
  });

  test.concurrent(
    'keeps passwords in Secrets alone, gives its pods no rights on pods, and hands the spec on as it is',
    async () => {
      const volume = (name, propagation) => ({
        propagation,
        volumes: [{ name, emptyDir: {} }],
        mounts: [{ name, mountPath: `/${name}` }],
      });
      const ns = await readyNamespace({
        adminUser: '$(HOME)',
        nodeSelector: { role: 'identity' },
        trustFlushArgs: ' --date  01-01-2020',
        trustFlushSuspend: true,
        preserveJobs: true,
        defaultConfigOverwrite: { 'policy.yaml': 'a: b' },
        customServiceConfig: '[DEFAULT]\ndebug=true',
        extraMounts: [{ extraVol: [volume('ours', ['Keystone']), volume('theirs', ['Nova'])] }],
      });
      const workloads = (await Promise.all([Deployment, Job, CronJob].map((kind) => ns.list(kind)))).flat();
      const others = await Promise.all(
        [KeystoneApi, ConfigMap, Pod, Event, Service].map((kind) => ns.list(kind)),
      );
      expect(JSON.stringify([workloads, others, await ns.files('scripts')])).not.toMatch(/-pw-1|set -\w*x/);
      expect(workloads.map((workload) => podOf(workload).nodeSelector)).toEqual(
        Array(5).fill({ role: 'identity' }),
      );
      expect(
        (await ns.get(Role, 'keystone-keystone-role')).rules.flatMap(({ resources }) => resources),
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
      expect(await ns.files()).toMatchObject({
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
      await ns.setSpec({ preserveJobs: false });
      const patched = await ns.until(Job, 'keystone-bootstrap', ({ spec }) =>
        expect(spec.ttlSecondsAfterFinished).toBe(600),
      );
      expect(patched.metadata.uid).toBe(bootstrap.metadata.uid);
    },
  );

  test.concurrent.each([
    [{ passwordSelectors: { admin: 'Other' } }, 'Secret osp-secret has no value for the key Other'],
    [
      { defaultConfigOverwrite: { 'custom.conf': '' } },
      'spec.defaultConfigOverwrite[custom.conf] would replace a generated file',
    ],
    [{ customServiceConfig: '[token\nexpiration 7200' }, 'line 1 of spec.customServiceConfig is no section'],
    [{ customServiceConfig: '[token]\nexpiration = 99999999' }, '1162 token keys are needed'],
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
    const ns = await namespaceWith(passwords(), api(spec));
    await ns.says('Stalled', saying('Input data error occurred', cause));
    expect([await ns.list(Job), await ns.list(MariaDbDatabase)]).toEqual([[], []]);
  });

  test.concurrent(
    'reruns bootstrap for a new admin password under the selected key, and only then publishes it',
    async () => {
      const ns = await namespaceWith(
        passwords({ Other: 'other-pw-1' }),
        login(),
        standalone({ passwordSelectors: { admin: 'Other' } }),
      );
      await ns.ready();
      const published = async () =>
        parse(valuesOf(await ns.get(Secret, 'openstack-config-secret'))['secure.yaml']).clouds.default.auth
          .password;
      await suite.kubelet.decide(ns.namespace, () => 'hangs');
      await ns.put(passwords({ Other: 'other-pw-2' }));
      await ns.says('BootstrapReady', {
        reason: 'Requested',
        severity: 'Info',
        message: 'Bootstrap in progress',
      });
      expect([await published(), ns.cloud.all('users')[0].password]).toEqual(['other-pw-1', 'other-pw-1']);
      await suite.kubelet.decide(ns.namespace, () => 'works');
      await ns.ready();
      expect([await published(), ns.cloud.all('users')[0].password]).toEqual(['other-pw-2', 'other-pw-2']);
      expect(parse((await ns.get(ConfigMap, 'openstack-config')).data['clouds.yaml']).clouds.default).toEqual(
        {
          region_name: 'regionOne',
          auth: {
            auth_url: `http://keystone-public.${ns.namespace}.svc:5000`,
            project_name: 'admin',
            username: 'admin',
            user_domain_name: 'Default',
            project_domain_name: 'Default',
          },
        },
      );
    },
  );

  test.concurrent(
    'runs bootstrap again when the password goes back while a newer one is being set',
    async () => {
      const ns = await readyNamespace();
      await suite.kubelet.decide(ns.namespace, () => 'hangs');
      await ns.put(passwords({ AdminPassword: 'admin-pw-2' }));
      await ns.eventually(async () =>
        expect(
          (await ns.list(Pod)).filter((pod) => !isApiPod(pod)).map(({ status }) => status.phase),
        ).toContain('Running'),
      );
      const second = await ns.get(Job, 'keystone-bootstrap');
      await ns.put(passwords());
      await ns.says('BootstrapReady', saying('has to finish first'));
      await suite.kubelet.decide(ns.namespace, () => 'works');
      const { status } = await ns.ready();
      const { metadata } = await ns.get(Job, 'keystone-bootstrap');
      expect([metadata.uid === second.metadata.uid, metadata.annotations.hash]).toEqual([
        false,
        status.hash.bootstrap,
      ]);
    },
  );

  test.concurrent('gives a failing Job a new start when the configuration is corrected', async () => {
    const ns = await namespaceWith(passwords(), login());
    await failAfterQuery(ns, { crashesWith: 'ConfigFileValueError: bad' });
    await ns.put(standalone({ customServiceConfig: '[DEFAULT]\ndebug = nonsense' }));
    await ns.says('DBSyncReady', saying('ConfigFileValueError'));
    const { uid } = (await ns.get(Job, 'keystone-db-sync')).metadata;
    await ns.setSpec({ customServiceConfig: '' });
    await ns.until(Job, 'keystone-db-sync', ({ metadata }) => expect(metadata.uid).not.toBe(uid));
  });

  test.concurrent(
    'replaces a Job that cannot start or has crashed, but never one that is running',
    async () => {
      const ns = await namespaceWith(passwords(), login());
      await failAfterQuery(ns, 'hangs');
      await ns.put(standalone({ containerImage: 'missing' }));
      await ns.says('ReleaseReady', saying('Release error occurred', 'the image missing cannot be pulled'));
      await ns.setSpec({ containerImage: 'first' });
      await ns.eventually(async () =>
        expect(
          (await ns.list(Pod))
            .filter((pod) => !isReleaseQuery(pod))
            .map(({ status }) => status.containerStatuses?.[0]),
        ).toMatchObject([{ image: 'first', state: { running: {} } }]),
      );
      await ns.setSpec({ containerImage: 'second' });
      await ns.says('DBSyncReady', saying('has to finish first'));
      await failAfterQuery(ns, {
        crashesWith: 'Traceback\nValueError: database-pw-1 is wrong\n(see the manual)',
      });
      await ns.until(Job, 'keystone-db-sync', (job) => expect(podOf(job).containers[0].image).toBe('second'));
      await ns.says('DBSyncReady', saying('exits with code 1: ValueError: [redacted] is wrong'));
    },
  );

  test.concurrent(
    'is not ready while new pods crash beside an old one, and lets go of the old cache and account only after the rollout',
    async () => {
      const ns = await namespaceWith(passwords(), memcached(), memcached('next'), api());
      await ns.ready();
      const [old] = await ns.apiPods();
      await suite.kubelet.decide(ns.namespace, (pod) =>
        isApiPod(pod) && pod.metadata.uid !== old.metadata.uid ? { crashesWith: 'no' } : 'works',
      );
      await ns.setSpec({ memcachedInstance: 'next', databaseAccount: 'next' });
      expect(
        (await ns.says('DeploymentReady', { status: 'False', ...saying('exits with code 1: no') })).status
          .readyCount,
      ).toBe(1);
      for (const name of ['memcached', 'next']) await holds(ns, Memcached, name, true);
      await holds(ns, MariaDbAccount, 'keystone', true);

      await suite.kubelet.decide(ns.namespace, () => 'works');
      await ns.ready();
      await holds(ns, Memcached, 'memcached', false);
      await holds(ns, MariaDbAccount, 'keystone', false);
      await holds(ns, MariaDbAccount, 'next', true);
    },
  );

  test.concurrent(
    'its tuning fields reach the configuration, and debug holds a container asleep',
    async () => {
      const externalCache = { servers: ['one.example.org:11211', '[fd00::1]:11211'] };
      const ns = await readyNamespace({
        externalCache,
        apiTimeout: 90,
        httpdCustomization: { processNumber: 2 },
        enableSecureRBAC: false,
        fernetMaxActiveKeys: 6,
      });
      const config = await ns.files();
      expect(config['keystone.conf'].split('\n')).toEqual(
        expect.arrayContaining([
          'backend=dogpile.cache.memcached',
          'memcache_servers=inet:one.example.org:11211,inet6:[fd00::1]:11211',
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

      await ns.setSpec({ databaseAccount: 'keystone', debug: { service: true, dbSync: true } });
      await ns.ready();
      const workloads = [
        await ns.get(Deployment),
        await ns.get(CronJob, 'keystone-cron'),
        await ns.get(Job, 'keystone-db-sync'),
        await ns.get(Job, 'keystone-bootstrap'),
      ];
      const containers = workloads.map((workload) => podOf(workload).containers[0]);
      expect(
        containers.filter(({ command }) => command.join().includes('sleep')).map(({ name }) => name),
      ).toEqual(['keystone-api', 'keystone-cron', 'keystone-db-sync']);
      expect(containers[0].livenessProbe.exec.command).toEqual(['/bin/true']);
    },
  );

  test.concurrent(
    'scales with kubectl, has a disruption budget above one replica, and is ready at none',
    async () => {
      const ns = await readyNamespace();
      const scale = async (replicas) => {
        await suite.lab.kubectl([
          'scale',
          'keystoneapi/keystone',
          `--replicas=${replicas}`,
          '-n',
          ns.namespace,
        ]);
        return [(await ns.ready()).status.readyCount, (await ns.get(PodDisruptionBudget))?.spec.minAvailable];
      };
      expect([await scale(3), await scale(0)]).toEqual([
        [3, 2],
        [0, undefined],
      ]);
    },
  );

  test.concurrent(
    'a second one says why it does not serve, and touches nothing, also when it goes',
    async () => {
      const ns = await namespaceWith(passwords(), memcached(), api(), service());
      await ns.ready(KeystoneService, 'placement');
      await suite.app.idle();
      const writes = ns.writes().length;
      await ns.put(api({ replicas: 5 }, 'another'));
      await ns.says('InputReady', saying('KeystoneAPI keystone already serves'), KeystoneApi, 'another');
      await suite.app.idle();
      await ns.ready(KeystoneService, 'placement');
      await ns.delete(KeystoneApi, 'another');
      await ns.gone(KeystoneApi, 'another');
      expect(
        ns
          .writes()
          .slice(writes)
          .filter(
            ({ name, resource }) =>
              !['another', 'plinth.keystone.keystoneapi.another'].includes(name) && resource !== 'events',
          ),
      ).toEqual([]);
      await ns.ready();
    },
  );
});

describe('exposure', () => {
  const giveAddress = (ns, name) =>
    ns.setStatus(Service, name, { loadBalancer: { ingress: [{ hostname: 'lb.example.org' }] } });

  test.concurrent(
    'overrides are merged, a load balancer is waited for, and what leaves the spec leaves the Service',
    async () => {
      const override = {
        endpointURL: 'https://identity.example.org',
        metadata: { labels: { a: 'b' }, annotations: { c: 'd' } },
        spec: { type: 'LoadBalancer' },
      };
      const ns = await namespaceWith(
        passwords(),
        login(),
        standalone({ override: { service: { public: override } } }),
      );
      await ns.says('CreateServiceReady', saying('Service keystone-public has no address'));
      await giveAddress(ns, 'keystone-public');
      expect((await ns.ready()).status.apiEndpoints.public).toBe('https://identity.example.org');
      const labels = { service: 'keystone', owner: 'keystone', endpoint: 'public' };
      const dnsName = { 'dnsmasq.network.openstack.org/hostname': `keystone-public.${ns.namespace}.svc` };
      const { metadata } = await ns.get(Service, 'keystone-public');
      expect([metadata.labels, metadata.annotations]).toEqual([
        { ...labels, a: 'b' },
        { c: 'd', endpoint: 'public', 'core.openstack.org/ingress_create': 'false', ...dnsName },
      ]);

      await ns.put(standalone());
      await ns.ready();
      const plain = await ns.get(Service, 'keystone-public');
      expect([plain.metadata.labels, plain.metadata.annotations, plain.spec.type]).toEqual([
        labels,
        { endpoint: 'public', 'core.openstack.org/ingress_create': 'true' },
        'ClusterIP',
      ]);
      await expect(ns.setSpec({ override: { service: { admin: {} } } })).rejects.toThrow(
        'the only keys are public and internal',
      );
    },
  );

  test.concurrent(
    "an older manifest gets a Route, until MetalLB serves its public endpoint; MetalLB's annotations follow the spec",
    async () => {
      const ns = await namespaceWith(passwords(), memcached(), api({ databaseUser: 'keystone' }));
      await ns.says('ExposeServiceReady', saying('Route keystone-public has no host yet'));
      await ns.patch(Route, 'keystone-public', { spec: { host: 'keystone.apps.example.org' } });
      expect((await ns.ready()).status).toMatchObject({
        apiEndpoints: { public: 'http://keystone.apps.example.org' },
        databaseHostname: 'openstack',
      });
      expect([(await ns.get(MariaDbDatabase)).spec.secret, await ns.list(MariaDbAccount)]).toEqual([
        'osp-secret',
        [],
      ]);

      const metalLb = (expected) =>
        ns.until(Service, 'keystone-public', ({ metadata }) =>
          expect(
            Object.entries(metadata.annotations)
              .flatMap(([key, value]) => (key.startsWith('metallb') ? `${key.split('/')[1]}=${value}` : []))
              .sort(),
          ).toEqual(expected),
        );
      await ns.setSpec({
        externalEndpoints: [
          { endpoint: 'public', ipAddressPool: 'one', loadBalancerIPs: ['192.0.2.1', '192.0.2.2'] },
        ],
      });
      await metalLb(['address-pool=one', 'allow-shared-ip=one', 'loadBalancerIPs=192.0.2.1,192.0.2.2']);
      await ns.gone(Route, 'keystone-public');
      await ns.setSpec({
        externalEndpoints: [{ endpoint: 'public', ipAddressPool: 'two', sharedIP: false }],
      });
      await metalLb(['address-pool=two']);
    },
  );

  test.concurrent(
    'one certificate for two endpoints is refused, and a renewed one rolls the pods',
    async () => {
      const ns = await readyNamespace();
      await ns.put(...certificates(ns.namespace), standalone({ tls: { api: { public: TLS.api.public } } }));
      await ns.says('TLSInputReady', saying('spec.tls.api.internal.secretName is not set'));
      // The renewed certificate is no real one, so the login has to do without it.
      const internal = { endpointURL: `http://keystone-internal.${ns.namespace}.svc:5000` };
      await ns.put(standalone({ tls: TLS, override: { service: { internal } } }));
      const before = await ns.ready();
      await ns.put(
        secret(TLS.api.public.secretName, {
          'tls.crt': '-----BEGIN renewed',
          'tls.key': '-----BEGIN renewed',
        }),
      );
      const { status } = await ns.rolledFrom(before);
      expect(envOf(await ns.get(Deployment)).CONFIG_HASH).toBe(status.hash.input);
    },
  );
});

test('a converged namespace causes no write, also from a new process and once its Jobs are gone', async () => {
  const ns = await namespaceWith(
    passwords(),
    memcached(),
    api({ replicas: 2, resources: { requests: { cpu: 1, memory: '1Gi' } } }),
  );
  await ns.ready();
  await suite.app.stop('SIGTERM');
  for (const { metadata } of await ns.list(Job)) await ns.delete(Job, metadata.name);
  const writes = ns.writes().length;
  await startKeystone(`--namespaces=${ns.namespace}`);
  await suite.app.reactsTo(() =>
    ns.patch(KeystoneApi, 'keystone', { metadata: { annotations: { poked: 'yes' } } }),
  );
  expect(ns.writes().slice(writes)).toEqual([]);
});
