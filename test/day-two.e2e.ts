import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { KeystoneApi, KeystoneService } from '@plinth/api-keystone';
import { Pod, Secret, Service } from '@plinth/api-kubernetes';
import { MariaDbAccount } from '@plinth/api-openstack';
import { importOnce, OPENSTACK_IMAGE, RABBITMQ_IMAGE } from '@plinth/lab-node';
import { restrictedPod, runOpenstack, simulateTransportUrls } from '@plinth/lab-stand-ins';
import { ServiceNamespace } from '@plinth/lab-stand-ins/testing';
import { object, saying, secret, valuesOf } from '@plinth/lab/testing';
import { Cloud, http, KINDS, NEWEST, SERVICES, startCloudLab } from './cloud';

// Changes to a cloud that serves: its keys, its database accounts and its neighbours.

jest.setTimeout(900_000);

let lab, cloud;

beforeAll(async () => {
  let mariadb;
  ({ lab, mariadb } = await startCloudLab());
  await importOnce(RABBITMQ_IMAGE);
  await simulateTransportUrls(lab);
  for (const name of SERVICES) await lab.startApp(name);
  cloud = await Cloud.start(lab, mariadb, 'serving', NEWEST);
});

afterAll(() => lab?.stop());

test('through two rotations of the credential keys, every pod reads what any has stored', async () => {
  const pods = await cloud.podsOf('keystone');
  const addresses = pods.map(({ status }) => status.podIP);
  const before = valuesOf(await cloud.get(Secret));
  let count = 0;
  async function round() {
    const fresh = count++ % 10 === 0 && (await cloud.storeCredential('fresh', addresses[(count >> 1) % 2]));
    for (const address of addresses) {
      expect(await cloud.readCredential(cloud.credentialId, address)).toBe('kept');
      if (fresh) expect(await cloud.readCredential(fresh, address)).toBe('fresh');
    }
  }
  await cloud.undisturbed(async () => {
    for (const request of ['first', 'second']) {
      await cloud.annotate('keystone', { 'plinth.internal/rotate-credential-keys': request });
      const done = `--for=jsonpath={.status.credentialRotation}=${request}`;
      await lab.kubectl(['wait', '-n', cloud.namespace, 'keystoneapi/keystone', '--timeout=5m', done]);
    }
  }, round);

  const after = valuesOf(await cloud.get(Secret));
  expect(Object.values(after)).not.toContain(before.CredentialKeys1);
  expect(Object.values(before)).not.toContain(after.CredentialKeys2);
  expect((await cloud.sql('SELECT DISTINCT key_hash FROM keystone.credential')).trim()).toBe(
    createHash('sha1').update(after.CredentialKeys2).digest('hex'),
  );
  expect(await cloud.podsOf('keystone')).toEqual(pods);
});

test("the runbook's script brings a lost key Secret back from a pod", async () => {
  const keysOf = (live) => Object.entries(valuesOf(live)).filter(([name]) => name.includes('Keys'));
  // The last change of keys has to reach the pods.
  const before = await cloud.get(Secret);
  for (const { status } of await cloud.podsOf('keystone'))
    await cloud.eventually(async () => {
      const { text } = await cloud.request('keystone', 'GET', '/.plinth/credential-revision', {
        address: status.podIP,
      });
      expect(text).toBe(valuesOf(before).CredentialRevision);
    });
  await cloud.undisturbed(async (enoughRounds) => {
    await cloud.delete(Secret);
    await cloud.says('Stalled', saying('Secret keystone is gone'));
    await cloud.eventually(async () => expect(await cloud.events('FailedMount')).not.toEqual([]));
    await enoughRounds();
    const [, script] = /```sh\n(pod=[^`]*)```/.exec(readFileSync('docs/how-to/recover-keys.md', 'utf8'));
    const kubectl = `kubectl() { ${lab.binaries('kubectl')} -n ${cloud.namespace} "$@"; }\n`;
    const env = { ...process.env, HOME: lab.folder, KUBECONFIG: lab.controlPlane.kubeconfig };
    await promisify(execFile)('sh', ['-ec', kubectl + script], { env });
    await cloud.ready();
  });
  expect(keysOf(await cloud.get(Secret))).toEqual(keysOf(before));
});

test('a new database account or password fails no request, and the old user goes after its last pod', async () => {
  const users = async () => (await cloud.sql('SELECT user FROM mysql.user')).split('\n');
  const old = await Promise.all(SERVICES.map((service) => cloud.get(MariaDbAccount, service)));
  async function change(service, { spec }) {
    const pods = (await cloud.podsOf(service)).map(({ metadata }) => metadata.name);
    await cloud.patch(KINDS[service], service, { spec: { databaseAccount: `${service}-next` } });
    await cloud.until(MariaDbAccount, `${service}-next`, (live) => expect(live).toBeDefined());
    await cloud.delete(MariaDbAccount, service);
    await cloud.eventually(async () => expect(await users()).not.toContain(spec.userName));
    for (const name of pods) expect(await cloud.get(Pod, name)).toBeUndefined();
  }
  await cloud.undisturbed(() => Promise.all(SERVICES.map((service, index) => change(service, old[index]))));

  const before = await cloud.ready();
  await cloud.undisturbed(async () => {
    await cloud.put(secret('changed', { DatabasePassword: 'database-pw-2' }));
    await cloud.patch(MariaDbAccount, 'keystone-next', { spec: { secret: 'changed' } });
    await cloud.rolledFrom(before);
    await cloud.settled();
  });
});

test("mod_auth_openidc sends a login to a realm's provider, and RabbitMQ hears of a new project", async () => {
  const labels = { app: 'rabbitmq' };
  const settings = {
    MNESIA_BASE: '/tmp/data',
    LOG_BASE: '/tmp/log',
    NODENAME: 'rabbit@localhost',
    CONFIG_FILE: '/tmp/rabbitmq.conf',
    ENABLED_PLUGINS_FILE: '/tmp/plugins',
  };
  const server = restrictedPod({
    name: 'rabbitmq',
    image: RABBITMQ_IMAGE,
    command: [
      'sh',
      '-c',
      'printf "default_user = default\\ndefault_pass = rabbit-pw-1\\n" >/tmp/rabbitmq.conf; exec /usr/lib/rabbitmq/bin/rabbitmq-server',
    ],
    env: Object.entries(settings).map(([name, value]) => ({ name: `RABBITMQ_${name}`, value })),
    readinessProbe: { tcpSocket: { port: 5672 }, periodSeconds: 1 },
  });
  const directives = [
    'OIDCMetadataDir /var/lib/httpd/metadata',
    'OIDCCryptoPassphrase unguessable',
    'OIDCRedirectURI {{ .KeystoneEndpointInternal }}/v3/redirect_uri',
    '<Location /v3/redirect_uri>',
    'AuthType openid-connect',
    'Require valid-user',
    '</Location>',
  ];
  const issuer = 'https://id.example.org/realms/a';
  const realms = {
    'id.example.org%2Frealms%2Fa.provider': {
      issuer,
      authorization_endpoint: `${issuer}/auth`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
      response_types_supported: ['code'],
    },
    'id.example.org%2Frealms%2Fa.client': { client_id: 'cloud', client_secret: 'client-pw-1' },
  };
  await cloud.put(
    object(Pod, 'rabbitmq', { spec: server }, { labels }),
    object(Service, 'rabbitmq', { spec: { selector: labels, ports: [{ port: 5672 }] } }),
    secret('oidc', { 'oidc.conf': directives.join('\n') }),
    secret('realms', { 'federation-config.json': JSON.stringify(realms) }),
  );
  await lab.kubectl(['wait', '-n', cloud.namespace, 'pod/rabbitmq', '--for=condition=Ready', '--timeout=2m']);
  await cloud.setSpec({
    httpdCustomization: { customConfigSecret: 'oidc' },
    federatedRealmConfig: 'realms',
    notificationsBus: { cluster: 'rabbitmq' },
  });
  await cloud.settled();

  const base = (await cloud.ready()).status.apiEndpoints.internal;
  const query = new URLSearchParams({ iss: issuer, target_link_uri: `${base}/v3` });
  const { status, headers } = await http({ method: 'GET', url: `${base}/v3/redirect_uri?${query}` });
  expect([status, headers.location]).toEqual([
    302,
    expect.stringMatching(/^https:..id.example.org.realms.a.auth\?.*client_id=cloud/),
  ]);

  const body = { project: { name: 'announced' } };
  const { json } = await cloud.request('keystone', 'POST', '/v3/projects', {
    token: await cloud.logIn(),
    body,
  });
  const drain = [
    'import kombu',
    "queue = kombu.Connection('amqp://default:rabbit-pw-1@localhost').channel()",
    "while message := queue.basic_get('notifications.info'): print(message.body)",
  ].join('\n');
  await cloud.eventually(async () =>
    expect(
      await lab.kubectl(['exec', '-n', cloud.namespace, 'rabbitmq', '--', 'python3', '-c', drain]),
    ).toMatch(new RegExp(`identity.project.created.*${json.project.id}`)),
  );
});

test('another namespace uses it as an external Keystone', async () => {
  const { apiEndpoints } = (await cloud.ready()).status;
  const subject = { kind: KeystoneApi, name: 'keystone', kinds: [KeystoneApi, KeystoneService] };
  const ns = await new ServiceNamespace(lab, 'guest', subject).create();
  const service = Object.fromEntries(
    Object.entries(apiEndpoints).map(([key, endpointURL]) => [key, { endpointURL }]),
  );
  const entry = { serviceName: 'glance', serviceType: 'image', serviceUser: 'glance', enabled: true };
  await ns.put(
    secret('osp-secret', { AdminPassword: 'admin-pw-1', Glance: 'glance-pw-1' }),
    object(KeystoneApi, 'keystone', {
      spec: { secret: 'osp-secret', externalKeystoneAPI: true, override: { service } },
    }),
    object(KeystoneService, 'glance', {
      spec: { ...entry, secret: 'osp-secret', passwordSelector: 'Glance' },
    }),
  );
  await ns.ready(KeystoneService, 'glance');
  const args = 'service show image -f value -c name'.split(' ');
  expect(await runOpenstack(lab, { namespace: 'guest', image: OPENSTACK_IMAGE }, args)).toBe('glance');
});
