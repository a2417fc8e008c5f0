import { KeystoneApi, KeystoneService } from '@plinth/api-keystone';
import {
  ConfigMap,
  CronJob,
  defineKind,
  Deployment,
  Ingress,
  Job,
  NetworkPolicy,
  Pod,
  Secret,
} from '@plinth/api-kubernetes';
import { Certificate, HttpRoute } from '@plinth/api-openstack';
import { saying, suite } from '@plinth/lab/testing';
import { external, login, object, passwords, secret, service, standalone, valuesOf } from './fixtures';
import { namespaceWith, readyNamespace, startKeystone, useKeystone } from './setup';

const QUICKLY = '--serving-check-seconds=1';
useKeystone({ args: [QUICKLY] });

const ResourceQuota = defineKind({
  group: '',
  version: 'v1',
  kind: 'ResourceQuota',
  plural: 'resourcequotas',
  namespaced: true,
});
const isApiPod = ({ metadata }) => metadata.ownerReferences[0].kind === 'ReplicaSet';
const podOf = (workload) => (workload.spec.jobTemplate ?? workload).spec.template;
const up = (ns) => suite.app.metric('plinth_service_up', { namespace: ns.namespace });
const revisions = async (ns) => (await ns.names(Secret)).filter((name) => name.includes('config-data'));

/** Waits until Keystone has had this many more logins. */
async function afterLogins(ns, count) {
  const before = ns.cloud.logins.length;
  await ns.eventually(() => expect(ns.cloud.logins.length).toBeGreaterThanOrEqual(before + count));
}

describe('Ready', () => {
  test.concurrent(
    'follows a real login, and the catalog reports an outage and loses nothing in it',
    async () => {
      const ns = await readyNamespace({}, service());
      await ns.ready(KeystoneService, 'placement');
      expect(await up(ns)).toBe(1);
      ns.cloud.isDown = true;
      await ns.says('Ready', {
        status: 'False',
        ...saying('Service is down', 'Keystone answers 503 to a login'),
      });
      await ns.says('Ready', saying('Keystone answers 503'), KeystoneService, 'placement');
      expect([await up(ns), ns.cloud.all('services').length]).toEqual([0, 1]);

      const [writes, requests] = [ns.writes().length, ns.cloud.requests.length];
      await ns.eventually(() => expect(ns.cloud.requests.length).toBeGreaterThan(requests + 5));
      expect(ns.writes().slice(writes)).toEqual([]);
      // The change that cures an outage is not held up by it.
      await ns.setSpec({ apiTimeout: 90 });
      await ns.eventually(async () => expect((await ns.files())['httpd.conf']).toContain('TimeOut 90'));
      ns.cloud.isDown = false;
      await ns.ready();
      await ns.ready(KeystoneService, 'placement');
    },
  );

  test.concurrent('needs no login at 0 replicas', async () => {
    const [ns, clock] = await Promise.all([readyNamespace({ replicas: 0 }), readyNamespace()]);
    await afterLogins(clock, 3);
    await ns.says('ServingReady', { status: 'True', reason: 'NotChecked' });
    expect(ns.cloud.requests).toEqual([]);
  });

  test.concurrent('of an external Keystone follows a login too', async () => {
    const ns = await namespaceWith(passwords());
    suite.keystone.bootstrap(ns.namespace, 'admin', 'admin-pw-1');
    await ns.put(external(`http://keystone-internal.${ns.namespace}.svc:5000`));
    await ns.ready();
    ns.cloud.isDown = true;
    await ns.says('Ready', { status: 'False', ...saying('Keystone answers 503') });
  });

  test.concurrent('of an external Keystone that nobody answers for is false', async () => {
    const ns = await namespaceWith(passwords(), external('http://127.0.0.1:1'));
    await ns.says('Ready', {
      status: 'False',
      severity: 'Warning',
      ...saying('127.0.0.1:1 cannot be reached'),
    });
  });
});

describe('a change', () => {
  test.concurrent('reaches new pods only, and the catalog goes on while it is held', async () => {
    const ns = await readyNamespace();
    const [old] = await ns.apiPods();
    const [first] = await revisions(ns);
    const before = valuesOf(await ns.get(Secret, first));
    await suite.kubelet.decide(ns.namespace, (pod) =>
      isApiPod(pod) && pod.metadata.uid !== old.metadata.uid ? { crashesWith: 'ValueError: no' } : 'works',
    );
    await ns.setSpec({ customServiceConfig: '[token]\nprovider = nonsense\n' });
    await ns.says('DeploymentReady', saying('ValueError: no'));
    expect([valuesOf(await ns.get(Secret, first)), (await revisions(ns)).length]).toEqual([before, 2]);
    await ns.put(service());
    await ns.ready(KeystoneService, 'placement');

    await suite.kubelet.decide(ns.namespace, () => 'works');
    await ns.gone(Secret, first);
    expect(await revisions(ns)).toHaveLength(1);
    expect(
      ns.writes().filter(({ verb, name }) => verb === 'create' && name === 'keystone-db-sync'),
    ).toHaveLength(1);
  });

  test.concurrent('of a Secret or ConfigMap in extraMounts rolls the pods', async () => {
    const volumes = [
      { name: 'a', secret: { secretName: 'extra' } },
      { name: 'b', projected: { sources: [{ configMap: { name: 'extra' } }] } },
    ];
    const map = (text) => object(ConfigMap, 'extra', { data: { text } });
    const ns = await readyNamespace(
      { extraMounts: [{ extraVol: [{ volumes, mounts: [] }] }] },
      secret('extra', { a: '1' }),
      map('1'),
    );
    for (const changed of [secret('extra', { a: '2' }), map('2')]) {
      const before = await ns.ready();
      await ns.put(changed);
      expect((await ns.rolledFrom(before)).status.hash.input).not.toBe(before.status.hash.input);
    }
  });

  test.concurrent('of options in a Secret is parsed first, and follows the order of the list', async () => {
    const ns = await readyNamespace(
      { customServiceConfigSecrets: ['z', 'a'] },
      secret('z', { one: '\ufeff[ldap]\r\nuser = z\r\n' }),
      secret('a', { one: '[ldap]\nuser = a\n' }),
    );
    const files = await ns.files();
    const { items } = podOf(await ns.get(Deployment)).spec.volumes[0].secret;
    const read = items
      .filter(({ path }) => path.startsWith('keystone.conf.d/'))
      .sort((a, b) => a.path.localeCompare(b.path));
    expect(read.map(({ key }) => files[key])).toEqual(['', '[ldap]\r\nuser = z\r\n', '[ldap]\nuser = a\n']);
    await ns.put(secret('a', { one: '[ldap]\npassword hunter2\n' }));
    const { status } = await ns.says('Stalled', saying('line 2 of one in Secret a'));
    expect([JSON.stringify(status).includes('hunter2'), await ns.files()]).toEqual([false, files]);
    await ns.put(secret('a', { one: '[token]\nexpiration = 999999\n' }));
    await ns.says('Stalled', saying('move it to spec.customServiceConfig'));
  });
});

describe('the pods', () => {
  test.concurrent(
    'and Jobs take the settings of the spec, all have requests, and the selector leaves Jobs out',
    async () => {
      const nodeAffinity = {
        preferredDuringSchedulingIgnoredDuringExecution: [
          { weight: 1, preference: { matchExpressions: [{ key: 'a', operator: 'Exists' }] } },
        ],
      };
      const settings = {
        tolerations: [{ key: 'control', operator: 'Exists' }],
        affinity: { nodeAffinity },
        priorityClassName: 'system-cluster-critical',
        imagePullSecrets: [{ name: 'registry' }],
      };
      const ns = await readyNamespace({
        ...settings,
        podAnnotations: { a: 'b' },
        resources: { limits: { memory: '2Gi' } },
      });
      const templates = (await Promise.all([Deployment, Job, CronJob].map((kind) => ns.list(kind))))
        .flat()
        .map(podOf);
      const resources = { limits: { memory: '2Gi' }, requests: { cpu: '100m' } };
      expect(templates).toMatchObject(
        Array(5).fill({
          metadata: { annotations: { a: 'b' } },
          spec: { ...settings, containers: [{ resources }] },
        }),
      );
      expect(templates[0].spec.topologySpreadConstraints).toMatchObject([
        { topologyKey: 'kubernetes.io/hostname' },
      ]);
      const labels = Object.fromEntries(
        (await ns.ready()).status.selector.split(',').map((pair) => pair.split('=')),
      );
      expect([(await ns.list(Pod, labels)).map(isApiPod), (await ns.list(Pod)).length]).toEqual([[true], 4]);
    },
  );

  test.concurrent("that a quota refuses stall the object, a Job's too, until the resources fit", async () => {
    const ns = await namespaceWith(passwords(), login());
    const hard = { 'requests.cpu': '1', 'limits.memory': '8Gi' };
    await suite.lab.kubectl(
      ['apply', '-n', ns.namespace, '-f', '-'],
      [object(ResourceQuota, 'q', { spec: { hard } })],
    );
    await ns.eventually(async () => expect((await ns.get(ResourceQuota, 'q')).status.used).toBeDefined());
    await ns.put(standalone());
    await ns.says('Stalled', {
      reason: 'PodRefused',
      ...saying('Job keystone-release', 'must specify limits.memory'),
    });
    await ns.setSpec({ resources: { limits: { memory: '1Gi' } } });
    await ns.ready();
    await ns.setSpec({ resources: { requests: { cpu: '2' } } });
    await ns.says('Stalled', { reason: 'PodRefused', ...saying('Deployment keystone', 'exceeded quota') });
  });

  test.concurrent(
    'get a NetworkPolicy that follows their configuration, for as long as the spec asks',
    async () => {
      const clients = [{ namespaceSelector: { matchLabels: { role: 'gateway' } } }];
      const ns = await readyNamespace({
        networkPolicy: { clients },
        externalCache: { servers: ['cache:11212'] },
      });
      const { spec } = await ns.get(NetworkPolicy);
      expect(spec.ingress).toEqual([
        { from: [{ podSelector: {} }, ...clients], ports: [{ port: 5000, protocol: 'TCP' }] },
      ]);
      const tcp = ({ spec }) =>
        spec.egress[0].ports.flatMap(({ port, protocol }) => (protocol === 'TCP' ? port : []));
      expect(tcp({ spec })).toEqual([53, 3306, 5353, 11212]);
      await ns.setSpec({ externalCache: { servers: [] } });
      await ns.until(NetworkPolicy, 'keystone', (live) => expect(tcp(live)).toEqual([53, 3306, 5353]));
      await ns.setSpec({ networkPolicy: null });
      await ns.gone(NetworkPolicy);
    },
  );
});

describe('exposure', () => {
  const publicUrl = async (ns) => (await ns.get(KeystoneApi)).status.apiEndpoints.public;
  const answer = async (ns, kind, status) => {
    const { metadata } = await ns.until(kind, 'keystone-public', (live) => expect(live).toBeDefined());
    await ns.setStatus(kind, 'keystone-public', status(metadata.generation));
  };
  const condition = (type, status, observedGeneration, message = '') => ({
    type,
    status,
    observedGeneration,
    message,
    reason: type,
    lastTransitionTime: '2026-01-01T00:00:00Z',
  });

  test.concurrent(
    'the catalog follows an HTTPRoute only once it is accepted and has its certificate',
    async () => {
      const gateway = { name: 'edge', namespace: 'gateways' };
      const expose = {
        host: 'id.example.org',
        gateway,
        tls: { issuerRef: { name: 'acme', kind: 'ClusterIssuer' } },
      };
      const ns = await namespaceWith(passwords(), login(), standalone({ expose }));
      const gatewaySays = (status, message) =>
        answer(ns, HttpRoute, (generation) => ({
          parents: [
            {
              parentRef: gateway,
              controllerName: 'example.org/gateway',
              conditions: [condition('Accepted', status, generation, message)],
            },
          ],
        }));
      await ns.says('ServingReady', { status: 'True' });
      await gatewaySays('True');
      await ns.says('Ready', saying('has not issued Certificate keystone-public'));
      expect([await publicUrl(ns), (await ns.get(Certificate, 'keystone-public')).spec]).toMatchObject([
        `http://keystone-public.${ns.namespace}.svc:5000`,
        {
          secretName: 'keystone-public-tls',
          dnsNames: ['id.example.org'],
          issuerRef: { kind: 'ClusterIssuer' },
        },
      ]);
      await answer(ns, Certificate, (generation) => ({
        conditions: [condition('Ready', 'True', generation)],
      }));
      await ns.ready();
      expect(await publicUrl(ns)).toBe('https://id.example.org');

      await ns.setSpec({ expose: { host: 'typo.example.org' } });
      await ns.until(HttpRoute, 'keystone-public', ({ spec }) =>
        expect(spec.hostnames).toEqual(['typo.example.org']),
      );
      await gatewaySays('False', 'no listener has that host');
      await ns.says('Stalled', saying('no listener has that host'));
      expect(await publicUrl(ns)).toBe('https://id.example.org');

      await ns.setSpec({ expose: null });
      for (const kind of [HttpRoute, Certificate]) await ns.gone(kind, 'keystone-public');
      await ns.ready();
      expect(await publicUrl(ns)).toContain('.svc:5000');
    },
  );

  test.concurrent("an Ingress needs the user's Secret and an address", async () => {
    const expose = { host: 'id.example.org', ingressClassName: 'edge', tls: { secretName: 'mine' } };
    const ns = await namespaceWith(passwords(), login(), standalone({ expose }));
    await ns.says('RouteReady', saying('Secret mine does not exist'));
    await ns.put(secret('mine', { 'tls.crt': '-----BEGIN ', 'tls.key': '-----BEGIN ' }));
    await ns.says('RouteReady', saying('no ingress controller'));
    await answer(ns, Ingress, () => ({ loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } }));
    await ns.ready();
    expect([await publicUrl(ns), (await ns.get(Ingress, 'keystone-public')).spec]).toMatchObject([
      'https://id.example.org',
      {
        ingressClassName: 'edge',
        tls: [{ secretName: 'mine' }],
        rules: [{ http: { paths: [{ backend: { service: { name: 'keystone-public' } } }] } }],
      },
    ]);
  });
});

test('checks write nothing, and a refused password is not tried again until its Secret changes, not by a new process either', async () => {
  const [ns, clock] = await Promise.all([readyNamespace(), readyNamespace()]);
  const restart = async () => {
    await suite.app.stop('SIGTERM');
    await startKeystone(QUICKLY);
    await afterLogins(clock, 3);
  };
  await afterLogins(clock, 2);
  const writes = clock.writes().length;
  const [admin] = ns.cloud.all('users');
  ns.cloud.change(admin, { password: 'changed by hand' });
  await ns.says('Stalled', { reason: 'LoginRefused', ...saying('refuses the password of admin') });
  await restart();
  expect([ns.cloud.failedLogins.length, clock.writes().slice(writes)]).toEqual([1, []]);

  ns.cloud.change(admin, { password: 'admin-pw-1' });
  await ns.annotate(Secret, 'osp-secret', { again: 'yes' });
  await ns.ready();
});

test('outside the cluster it says that it could not check, and an object keeps its image under a new initial one', async () => {
  const ns = await readyNamespace();
  const imageIn = async (some) => podOf(await some.get(Deployment)).spec.containers[0].image;
  const first = await imageIn(ns);
  await suite.app.stop('SIGTERM');
  const fresh = await namespaceWith(passwords(), login(), standalone());
  const start = (...args) =>
    suite.lab.startApp('keystone', {
      args: [`--namespaces=${ns.namespace},${fresh.namespace}`, '--initial-image=release-24', ...args],
    });
  suite.app = await start();
  await fresh.ready();
  for (const some of [ns, fresh])
    await some.says('ServingReady', { reason: 'NotChecked', ...saying('outside the cluster') });
  expect([await imageIn(ns), await imageIn(fresh)]).toEqual([first, 'release-24']);

  await suite.app.stop('SIGTERM');
  suite.app = await start('--default-image=release-24');
  await ns.eventually(async () => expect(await imageIn(ns)).toBe('release-24'));
});
