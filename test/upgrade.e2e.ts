import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { KeystoneApi, KeystoneService } from '@plinth/api-keystone';
import { ConfigMap, Deployment, Job, Namespace, Pod, Secret, Service } from '@plinth/api-kubernetes';
import { MariaDbAccount } from '@plinth/api-openstack';
import { PlacementApi } from '@plinth/api-placement';
import { importOnce, importRelease, OPENSTACK_IMAGE, RABBITMQ_IMAGE, startFullLab } from '@plinth/lab-node';
import {
  OPENSTACK_KINDS,
  restrictedPod,
  runOpenstack,
  SimulatedMariaDb,
  simulateMemcached,
  simulateTransportUrls,
} from '@plinth/lab-stand-ins';
import { ServiceNamespace } from '@plinth/lab-stand-ins/testing';
import { object, saying, secret, valuesOf } from '@plinth/lab/testing';
import { Cloud, http, KINDS, NEW, NEWEST, OLD, SERVICES } from './cloud';

// Everything here is real but the MariaDB, Memcached and RabbitMQ operators. Their servers are real.

jest.setTimeout(900_000);

/** Keystone's last contraction is of 2023.2. With that undone, the upgrade has a real one to make under load. */
const UNDO_CONTRACTION = `USE keystone;
  ALTER TABLE access_rule ADD CONSTRAINT access_rule_external_id_key UNIQUE (external_id);
  ALTER TABLE trust ADD CONSTRAINT duplicate_trust_constraint_expanded
    UNIQUE (trustor_user_id, trustee_user_id, project_id, impersonation, expires_at_int);
  UPDATE alembic_version SET version_num = 'e25ffa003242' WHERE version_num = 'c88cdce8f248'`;

const apps = {};
let lab, mariadb;
let starts = 0;
/** Where an upgrade ends when nothing disturbs it. */
let upgraded;

// A namespace of its own for its Leases spares each new process the wait for those of one that was killed.
const start = async (name) =>
  (apps[name] = await lab.startApp(name, { leaseNamespace: `leases-${++starts}` }));

beforeAll(async () => {
  lab = await startFullLab({
    crds: ['deploy/crds/keystone', 'deploy/crds/placement'],
    foreignKinds: OPENSTACK_KINDS,
  });
  for (const release of [OLD, NEW]) await importRelease(release);
  await importOnce(RABBITMQ_IMAGE);
  mariadb = await SimulatedMariaDb.start(lab, OPENSTACK_IMAGE);
  await simulateMemcached(lab, OPENSTACK_IMAGE);
  await simulateTransportUrls(lab);
  for (const name of SERVICES) await start(name);
});

afterAll(() => lab?.stop());

async function endState(cloud) {
  const stateOf = async (service) => {
    const { conditions, release } = (await cloud.get(KINDS[service], service)).status;
    const { data } = await cloud.get(ConfigMap, `${service}-release`);
    return { release, data, conditions: conditions.map(({ type, status }) => `${type}=${status}`) };
  };
  const roles = await cloud.sql('SELECT name FROM keystone.role ORDER BY 1');
  return { schemas: await cloud.schemas(), roles, services: await Promise.all(SERVICES.map(stateOf)) };
}

describe('a cloud on the earlier release', () => {
  let cloud;
  beforeAll(async () => void (cloud = await Cloud.start(lab, mariadb, 'steady')));
  afterAll(() => lab.client.delete(Namespace, { name: 'steady' }));

  test('runs from a virtual environment, and records its versions', async () => {
    await cloud.expectRunning(OLD);
    expect((await endState(cloud)).services.map(({ release }) => release.current)).toEqual([
      OLD.keystone,
      OLD.placement,
    ]);
  });

  test("goes on serving when a migration or a check fails, and shows the Job's own error", async () => {
    const user = `\`${(await cloud.get(MariaDbAccount)).spec.userName}\`@'%'`;
    await cloud.sql(`REVOKE INDEX ON keystone.* FROM ${user}`);
    await cloud.sql(
      "INSERT INTO placement.resource_providers (uuid, name, generation) VALUES ('rootless', 'rootless', 0)",
    );
    const before = await cloud.schemas();
    await cloud.undisturbed(async () => {
      for (const service of SERVICES) await cloud.setImage(service, NEW);
      await cloud.says('DBExpandReady', { status: 'False', ...saying('INDEX command denied') });
      await cloud.says(
        'DBCheckReady',
        saying('Missing Root Provider IDs', 'misses its root'),
        PlacementApi,
        'placement',
      );
      await cloud.expectRunning(OLD);
      for (const service of SERVICES) await cloud.setImage(service, OLD);
      await cloud.settled();
    });
    await cloud.gone(Job, 'keystone-db-expand');
    // Its pod goes later, and would expand the schema once it has the right to.
    await cloud.eventually(async () =>
      expect(await cloud.list(Pod, { 'job-name': 'keystone-db-expand' })).toEqual([]),
    );
    expect(await cloud.schemas()).toBe(before);
    await cloud.sql(
      `GRANT INDEX ON keystone.* TO ${user}; DELETE FROM placement.resource_providers WHERE name = 'rootless'`,
    );
    await cloud.inDatabase('mariadb-dump --add-drop-database --databases keystone >/tmp/backup.sql');
  });

  test('comes back from the new pods before the contraction, with no failed request', async () => {
    const before = await cloud.schemas();
    await cloud.undisturbed(async () => {
      await cloud.setImage('keystone', NEW);
      await cloud.until(Deployment, 'keystone', ({ spec }) =>
        expect(spec.template.spec.containers[0].image).toBe(NEW.image),
      );
      await cloud.annotate('keystone', { 'plinth.internal/paused': 'true' });
      await cloud.eventually(() => cloud.expectRunning(NEW, ['keystone']));
      await cloud.setImage('keystone', OLD);
      await cloud.annotate('keystone', null);
      await cloud.settled();
    });
    await cloud.expectRunning(OLD);
    expect(await cloud.schemas()).not.toBe(before);
  });

  test('upgrades with no failed request, and keeps its users, credentials and resource providers', async () => {
    await cloud.sql(UNDO_CONTRACTION);
    // The record must agree, or the upgrade is refused as one of an older schema.
    await cloud.edit(ConfigMap, 'keystone-release', ({ data }) => {
      data['current.migrations'] = data['current.migrations'].replace('c88cdce8f248', 'e25ffa003242');
    });
    const before = await cloud.schemas();
    await cloud.undisturbed(async () => {
      for (const service of SERVICES) await cloud.setImage(service, NEW);
      await cloud.settled();
    });
    await cloud.expectRunning(NEW);
    await cloud.use();
    upgraded = await endState(cloud);
    expect(upgraded.services.map(({ release }) => release.current)).toEqual([NEW.keystone, NEW.placement]);
    // What Keystone's contraction drops.
    expect(
      [before, upgraded.schemas].map((text) => text.includes('duplicate_trust_constraint_expanded')),
    ).toEqual([true, false]);
    // Keystone's own check, which fails unless both branches of its migrations are complete.
    await lab.kubectl([
      'exec',
      '-n',
      cloud.namespace,
      'deployment/keystone',
      '--',
      'keystone-manage',
      'db_sync',
      '--check',
    ]);
  });

  test('refuses to go down again, and leaves the schema as it is', async () => {
    await cloud.undisturbed(async () => {
      for (const service of SERVICES) await cloud.setImage(service, OLD);
      for (const service of SERVICES)
        await cloud.says('Stalled', saying('no downgrade'), KINDS[service], service);
      await cloud.annotate('keystone', { 'plinth.internal/allow-image': OLD.image });
      await cloud.says('DBSyncReady', saying('of a newer release of keystone than the image'));
    });
    await cloud.expectRunning(NEW);
    expect(await cloud.schemas()).toBe(upgraded.schemas);
  });

  test('goes down once its backup is restored', async () => {
    await cloud.annotate('keystone', null);
    await cloud.setImage('placement', NEW);
    await cloud.setSpec({ replicas: 0 });
    await cloud.eventually(async () => expect(await cloud.podsOf('keystone')).toEqual([]));
    await cloud.inDatabase('mariadb </tmp/backup.sql');
    await cloud.annotate('keystone', { 'plinth.internal/allow-image': OLD.image });
    await cloud.setSpec({ replicas: 2 });
    await cloud.settled();
    await cloud.expectRunning(OLD, ['keystone']);
    await cloud.use();
  });
});

describe('a cloud whose controllers are killed', () => {
  let cloud;
  beforeAll(async () => void (cloud = await Cloud.start(lab, mariadb, 'shaken')));

  test('in each step of an upgrade ends as the other did, with no failed request', async () => {
    const STEPS = {
      keystone: ['db-expand', 'roll', 'db-contract'],
      placement: ['db-check', 'db-expand', 'roll', 'db-migrate'],
    };
    async function upgrade(service) {
      const kill = () => apps[service].stop('SIGKILL').then(() => start(service));
      const examines = (job) => expect(job.spec.template.spec.containers[0].image).toBe(NEW.image);
      await cloud.setImage(service, NEW);
      await cloud.until(Job, `${service}-release`, examines);
      await kill();
      for (const step of STEPS[service]) await cloud.reaches(service, step).then(kill);
    }
    await cloud.undisturbed(() => Promise.all(SERVICES.map(upgrade)).then(() => cloud.settled()));
    await cloud.expectRunning(NEW);
    expect(await endState(cloud)).toEqual(upgraded);
  });

  test('goes on to the newest release with no failed request', async () => {
    await cloud.undisturbed(async () => {
      for (const service of SERVICES) await cloud.setImage(service, NEWEST);
      await cloud.settled();
    });
    await cloud.expectRunning(NEWEST);
    expect((await endState(cloud)).services.map(({ release }) => release.current)).toEqual([
      NEWEST.keystone,
      NEWEST.placement,
    ]);
  });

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
    await lab.kubectl([
      'wait',
      '-n',
      cloud.namespace,
      'pod/rabbitmq',
      '--for=condition=Ready',
      '--timeout=2m',
    ]);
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
});
