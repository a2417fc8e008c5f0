import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { connect } from 'node:tls';
import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { ConfigMap, Deployment, Secret } from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { findCondition } from '@plinth/conditions';
import { createHttp } from '@plinth/keystone-client';
import { OPENSTACK_IMAGE, promtool, SERVICE_IMAGE, startFullLab } from '@plinth/lab-node';
import { OPENSTACK_KINDS, signCertificate } from '@plinth/lab-stand-ins';
import { ServiceNamespace } from '@plinth/lab-stand-ins/testing';
import { object, saying, secret } from '@plinth/lab/testing';
import { DIRECTORY, MARIADB_TLS, runMariaDb, runMemcached, runSlapd } from './servers';

// Nothing here is simulated, and the apps check at their default interval. The stories mostly wait, so they run at once.

jest.setTimeout(1_500_000);

const http = createHttp(new Map(), 30_000);
const QUICK_HASHES = '[identity]\npassword_hash_rounds = 4\n';
const KEYSTONE = [KeystoneApi, 'keystone'];
const PLACEMENT = [PlacementApi, 'placement'];
const apps = {};
let lab;

beforeAll(async () => {
  lab = await startFullLab({
    crds: ['deploy/crds/keystone', 'deploy/crds/placement'],
    foreignKinds: OPENSTACK_KINDS,
  });
  for (const name of ['keystone', 'placement'])
    apps[name] = await lab.startApp(name, {
      args: [`--default-image=${SERVICE_IMAGE}`, '--log-level=debug'],
    });
});

afterAll(async () => {
  const logs = Object.values(apps).map((app) => app.output());
  await lab?.stop();
  expect(logs.join()).not.toMatch(/-pw-\d/);
});

class Site extends ServiceNamespace {
  static async start(namespace, ...objects) {
    const kinds = [KeystoneApi, KeystoneService, KeystoneEndpoint, PlacementApi];
    const site = await new Site(
      lab,
      namespace,
      { kind: KeystoneApi, name: 'keystone', kinds },
      400_000,
    ).create();
    site.ca = signCertificate({ commonName: 'ca', isCA: true });
    const dnsNames = ['mariadb', 'memcached', 'slapd'];
    await site.put(
      secret('servers', signCertificate({ dnsNames }, site.ca)),
      secret('passwords', { AdminPassword: 'admin-pw-1', PlacementPassword: 'placement-pw-1' }),
      site.login('database-pw-1'),
      ...objects,
    );
    site.database = await runMariaDb(site, 'servers');
    for (const schema of ['keystone', 'placement'])
      await site.database.sql(
        `CREATE DATABASE ${schema}; GRANT ALL ON ${schema}.* TO cloud@'%' IDENTIFIED BY 'database-pw-1'`,
      );
    return site;
  }

  login = (password, more = {}) => secret('database', { username: 'cloud', password, ...more });

  shared = (name) => ({
    secret: 'passwords',
    externalDatabase: { host: 'mariadb', name, secret: 'database' },
  });

  keystone = (spec = {}) =>
    object(KeystoneApi, 'keystone', {
      spec: {
        ...this.shared('keystone'),
        externalCache: { servers: [] },
        httpdCustomization: { processNumber: 1 },
        customServiceConfig: QUICK_HASHES,
        ...spec,
      },
    });

  async logIn(name = 'admin', password = 'admin-pw-1', domain = 'Default') {
    const identity = {
      methods: ['password'],
      password: { user: { name, password, domain: { name: domain } } },
    };
    const url = `http://keystone-internal.${this.namespace}.svc:5000/v3/auth/tokens`;
    return (await http({ method: 'POST', url, body: { auth: { identity } } })).status;
  }

  /** Logs in for as long as `work` takes, and gives what went wrong. */
  async failuresDuring(work) {
    const failures = [];
    let running = true;
    let count = 0;
    const client = (async () => {
      for (; running; count++) {
        const [status] = await Promise.all([this.logIn().catch((error) => error.message), pace()]);
        if (status !== 201) failures.push(status);
      }
    })();
    const afterMore = (before = count) => this.eventually(() => expect(count).toBeGreaterThan(before + 5));
    await work()
      .then(() => afterMore())
      .finally(() => ((running = false), client));
    return failures;
  }

  /** Resolves to the seconds that it took until each of `targets` said this. */
  async secondsUntil(targets, expected) {
    const start = Date.now();
    await Promise.all(targets.map((target) => this.says('ServingReady', expected, ...target)));
    for (const target of targets) await this.says('Ready', { status: 'False' }, ...target);
    return (Date.now() - start) / 1000;
  }

  up = (app) => apps[app].metric('plinth_service_up', { namespace: this.namespace });
}

/** A client that asked without a pause would take a core from the other stories. */
const pace = () => new Promise((resolve) => setTimeout(resolve, 200));

test.concurrent('Ready follows the database, its password and its schema [slow]', async () => {
  const site = await Site.start('outages');
  const both = [KEYSTONE, PLACEMENT];
  const allReady = async () => {
    for (const target of both) await site.ready(...target);
    expect([await site.up('keystone'), await site.up('placement'), await site.logIn()]).toEqual([1, 1, 201]);
  };
  await site.put(site.keystone(), object(PlacementApi, 'placement', { spec: site.shared('placement') }));
  await allReady();

  // A mistake in Placement's own login reaches no pod that serves.
  const mistaken = '[keystone_authtoken]\nproject_name = typo\n';
  await site.patch(...PLACEMENT, { spec: { customServiceConfig: mistaken } });
  await site.says('DeploymentReady', saying('the login of [keystone_authtoken] fails'), ...PLACEMENT);
  await site.says('ServingReady', { status: 'True', reason: 'Ready' }, ...PLACEMENT);
  await site.patch(...PLACEMENT, { spec: { customServiceConfig: null } });
  await allReady();
  const { endpointIDs } = (await site.get(KeystoneEndpoint, 'placement')).status;
  const seconds = {};

  await site.database.stop();
  seconds.stopped = await site.secondsUntil(both, saying('the database at mariadb does not answer'));
  expect([await site.up('keystone'), await site.up('placement')]).toEqual([0, 0]);
  await site.says('Ready', saying('database'), KeystoneService, 'placement');
  await site.database.start();
  await allReady();
  expect((await site.get(KeystoneEndpoint, 'placement')).status.endpointIDs).toEqual(endpointIDs);

  await site.database.sql("ALTER USER cloud@'%' IDENTIFIED BY 'database-pw-2'");
  seconds.password = await site.secondsUntil(both, saying("the database at mariadb refuses the pods' login"));
  await site.put(site.login('database-pw-2'));
  await allReady();

  const empty = () => site.database.sql('DROP DATABASE keystone; CREATE DATABASE keystone');
  await site.database.client('mariadb-dump keystone >/tmp/backup.sql');
  await empty();
  seconds.emptied = await site.secondsUntil(
    [KEYSTONE],
    saying('the schema keystone in the database at mariadb is empty'),
  );
  await site.says('Stalled', { reason: 'SchemaEmpty' });
  await site.database.client('mariadb keystone </tmp/backup.sql');
  await allReady();

  // A sync that runs for another reason must not make a new schema either.
  await empty();
  await site.database.sql("GRANT ALL ON keystone.* TO next@'%' IDENTIFIED BY 'database-pw-3'");
  await site.put(secret('next', { username: 'next', password: 'database-pw-3' }));
  await site.setSpec({ externalDatabase: { secret: 'next' } });
  await site.says('DBSyncReady', saying('the schema in the database is empty', 'allow-new-schema'));
  expect(await site.database.sql('SHOW TABLES FROM keystone')).toBe('');
  await site.annotate(...KEYSTONE, { 'plinth.internal/allow-new-schema': 'true' });
  await allReady();
  expect((await site.get(...KEYSTONE)).metadata.annotations).not.toHaveProperty([
    'plinth.internal/allow-new-schema',
  ]);

  console.log('Seconds until Ready was false:', seconds);
  expect(Object.values(seconds).filter((taken) => taken >= 90)).toEqual([]);
  await site.deleteNamespace();
});

test.concurrent(
  'neither a broken configuration nor a silent or stopped cache fails a login [slow]',
  async () => {
    const site = await Site.start('changes');
    const cache = await runMemcached(site);
    const base = { replicas: 2, externalCache: { servers: ['memcached:11211'] } };
    const configured = (text) =>
      site.put(site.keystone({ ...base, customServiceConfig: QUICK_HASHES + text }));
    await configured('[token]\nexpiraton = 7200\n');
    await site.ready();
    await site.says('ServingReady', saying('does not know [token] expiraton (perhaps [token] expiration)'));
    const names = (pods) => pods.map(({ metadata }) => metadata.name);
    const serving = names(await site.apiPods());

    for (const [text, cause] of [
      ['[token]\nprovider = nonsense\n', 'nonsense'],
      ['[token]\ncache_time = soon\n', 'cache_time'],
      ['[auth]\nmethods = token\n', 'unsupported method'],
      ['[database]\nconnection = mysql+pymysql://nobody@mariadb/keystone\n', 'Access denied'],
    ]) {
      const failures = await site.failuresDuring(async () => {
        await configured(text);
        await site.says('DeploymentReady', { status: 'False', ...saying(cause) });
      });
      expect([text, failures]).toEqual([text, []]);
    }
    await site.says('Stalled', { reason: 'RolloutStuck' });
    await site.says('ServingReady', { status: 'True', reason: 'Ready' });

    const restarted = async (name) =>
      (await site.apiPods()).find(({ metadata }) => metadata.name === name).status.containerStatuses[0];
    await site.kubectl('delete', 'pod', serving[1], '--wait=false');
    await site.until(Deployment, 'keystone', ({ status }) => expect(status.readyReplicas).toBe(1));
    await site.until(Deployment, 'keystone', ({ status }) => expect(status.readyReplicas).toBe(2));
    await lab.kubectl(['exec', '-n', site.namespace, serving[0], '--', 'sh', '-c', 'kill 1']);
    await site.eventually(async () =>
      expect(await restarted(serving[0])).toMatchObject({ restartCount: 1, ready: true }),
    );
    expect(await site.failuresDuring(async () => undefined)).toEqual([]);

    await configured('');
    await site.ready();
    await site.eventually(async () =>
      expect((await site.names(Secret)).filter((name) => name.includes('config-data'))).toHaveLength(1),
    );
    const degraded = () =>
      site.says('ServingReady', {
        status: 'True',
        reason: 'Degraded',
        ...saying('cache at memcached:11211'),
      });
    expect(await cache.whileFrozen(() => site.failuresDuring(degraded))).toEqual([]);
    await site.says('ServingReady', { status: 'True', reason: 'Ready' });
    const failures = await site.failuresDuring(() => cache.stop().then(degraded));
    expect([
      failures,
      await apps.keystone.metric('plinth_service_degraded', { namespace: site.namespace }),
    ]).toEqual([[], 1]);

    const scrapes = await Promise.all(
      (await site.apiPods()).map(
        async ({ status }) =>
          (await http({ method: 'GET', url: `http://${status.podIP}:9464/metrics` })).text,
      ),
    );
    execFileSync(promtool(), ['check', 'metrics'], { input: scrapes[0] });
    const total = (pattern) =>
      [...scrapes.join('\n').matchAll(pattern)].reduce((sum, [, value]) => sum + Number(value), 0);
    const requests = total(/^openstack_api_requests_total\{.*\} (.*)$/gm);
    expect(total(/^openstack_api_requests_total\{.*code="201"\} (.*)$/gm)).toBeGreaterThan(5);
    expect([
      total(/^openstack_api_request_duration_seconds_count\S* (.*)$/gm),
      total(/^openstack_api_workers\{\S* (.*)$/gm),
    ]).toEqual([requests, 4]);
    await site.deleteNamespace();
  },
);

test.concurrent('an LDAP user logs in, beside a cache that demands a client certificate [slow]', async () => {
  const site = await Site.start('directory');
  const slapd = await runSlapd(site, 'servers', { reader: 'reader-pw-1', ada: 'ada-pw-1' });
  const cache = await runMemcached(site, 'servers');
  const bindWith = (password) => site.put(secret('corp', { password, 'ca.crt': site.ca['tls.crt'] }));
  const options = { user_id_attribute: 'uid', user_name_attribute: 'uid' };
  const domain = (name, url) => ({ name, url, secret: 'corp', ...DIRECTORY, options });
  await bindWith('reader-pw-1');
  await site.put(
    secret('client', signCertificate({ commonName: 'keystone' }, site.ca)),
    secret('options', { 'quick.conf': QUICK_HASHES }),
    site.keystone({
      ldapDomains: [domain('corp', 'ldap://slapd:1389'), domain('other', 'ldaps://slapd:1636')],
      externalCache: { servers: ['memcached:11211'], tlsSecret: 'client' },
      customServiceConfig: '',
      customServiceConfigSecrets: ['options'],
    }),
  );
  await site.ready();
  await site.says('ServingReady', { reason: 'Ready', message: 'Service is up' });
  const logins = async () => [
    await site.logIn('ada', 'ada-pw-1', 'corp'),
    await site.logIn('ada', 'ada-pw-1', 'other'),
    await site.logIn('ada', 'wrong', 'corp'),
  ];
  expect(await logins()).toEqual([201, 201, 401]);
  expect(await site.database.sql('SELECT password_hash FROM keystone.password')).toMatch(/^\$2b\$04\$/);
  const stats = `import socket, ssl
context = ssl.create_default_context(cafile="/tls/ca.crt")
context.load_cert_chain("/tls/tls.crt", "/tls/tls.key")
server = context.wrap_socket(socket.create_connection(("localhost", 11211)), server_hostname="memcached")
server.sendall(b"stats\\r\\n")
print(server.recv(9000).decode())`;
  expect(await cache.run(`python3 -c '${stats}'`)).toMatch(/total_items [1-9]/);
  await cache.stop();
  expect(await site.failuresDuring(async () => undefined)).toEqual([]);

  await bindWith('reader-pw-2');
  await site.says('Stalled', { reason: 'BindRefused', ...saying(`refuses the bind as ${DIRECTORY.bindDN}`) });
  expect(await logins()).toEqual([201, 201, 401]);
  await bindWith('reader-pw-1');
  await site.ready();

  await slapd.stop();
  await site.says('LDAPBindReady', { status: 'False', ...saying('domain corp', 'does not answer') });
  await site.says('ServingReady', { status: 'True' });
  await slapd.start();
  await site.ready();

  await site.database.sql("UPDATE keystone.project SET name = 'renamed' WHERE name = 'other'");
  await site.says('Stalled', { reason: 'DomainMissing' });
  await site.annotate(...KEYSTONE, { 'plinth.internal/allow-new-schema': 'true' });
  await site.ready();
  expect(await logins()).toEqual([201, 201, 401]);
  await site.deleteNamespace();
});

test.concurrent(
  "on Debian's Keystone, a CA means TLS, a held change lets a renewal through, and the schema is guarded [slow]",
  async () => {
    const site = await Site.start('guards');
    const host = `keystone-internal.${site.namespace}.svc`;
    const issue = () => signCertificate({ dnsNames: [host] }, site.ca);
    const tls = { api: { public: { secretName: 'api' }, internal: { secretName: 'api' } } };
    await site.put(
      secret('api', issue()),
      site.login('database-pw-1', { 'ca.crt': site.ca['tls.crt'] }),
      site.keystone({ containerImage: OPENSTACK_IMAGE, tls }),
    );
    await site.says('DBSyncReady', saying('the database offers no TLS'));
    expect(await site.database.sql('SHOW TABLES FROM keystone')).toBe('');
    await site.database.stop();
    await site.database.start(MARIADB_TLS);
    await site.ready();

    const served = () =>
      new Promise((resolve, reject) => {
        const socket = connect({ host, port: 5000, ca: site.ca['tls.crt'] }, () => {
          resolve(socket.getPeerX509Certificate().serialNumber);
          socket.end();
        }).on('error', reject);
      });
    const [pod] = await site.apiPods();
    await site.setSpec({ customServiceConfig: '[token' });
    await site.says('Stalled', saying('line 1'));
    const renewed = issue();
    await site.put(secret('api', renewed));
    await site.eventually(async () =>
      expect(await served()).toBe(new X509Certificate(renewed['tls.crt']).serialNumber),
    );
    expect(
      (await site.apiPods()).map(({ metadata, status }) => [
        metadata.name,
        status.containerStatuses[0].restartCount,
      ]),
    ).toEqual([[pod.metadata.name, 0]]);

    // The pods that serve insist on TLS too.
    await site.database.stop();
    await site.database.start();
    await site.says('ServingReady', saying('offers no TLS'));
    expect(
      await site.database.sql("SELECT COUNT(*) FROM information_schema.processlist WHERE user = 'cloud'"),
    ).toMatch(/^0\s*$/);
    await site.database.stop();
    await site.database.start(MARIADB_TLS);

    // The record then says what it would if the tag had named release 21 when it was looked up.
    await site.setSpec({ customServiceConfig: QUICK_HASHES });
    await site.patch(ConfigMap, 'keystone-release', { data: { 'current.version': '21.0.0' } });
    await site.says('DBSyncReady', saying('the tag of the image has moved', 'release 21'));

    // Without the record and the pods, a newer image would take this schema for its own.
    const heads = () => site.database.sql('SELECT * FROM keystone.alembic_version ORDER BY 1');
    const before = await heads();
    await site.delete(KeystoneApi);
    await site.gone(KeystoneApi);
    await site.eventually(async () =>
      expect(await site.kubectl('get', 'pods', '-l', 'service=keystone')).toBe(''),
    );
    await site.delete(ConfigMap, 'keystone-release');
    await site.put(site.keystone());
    const { status } = await site.says('DBSyncReady', saying('of an older release'));
    expect([await heads(), findCondition(status.conditions, 'Ready').status]).toEqual([before, 'False']);
    await site.deleteNamespace();
  },
);
