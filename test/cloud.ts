import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { ConfigMap, Pod } from '@plinth/api-kubernetes';
import { Memcached } from '@plinth/api-openstack';
import { PlacementApi } from '@plinth/api-placement';
import { createHttp } from '@plinth/keystone-client';
import { OPENSTACK_IMAGE, RELEASES, startFullLab } from '@plinth/lab-node';
import { OPENSTACK_KINDS, SimulatedMariaDb, simulateMemcached } from '@plinth/lab-stand-ins';
import { ServiceNamespace } from '@plinth/lab-stand-ins/testing';
import { object, secret } from '@plinth/lab/testing';

export const [OLD, NEW, NEWEST] = RELEASES;
export const KINDS = { keystone: KeystoneApi, placement: PlacementApi };
export const SERVICES = Object.keys(KINDS);
export const http = createHttp(new Map(), 30_000);

const PORTS = { keystone: 5000, placement: 8778 };
const PROVIDER = '4e8e5957-649f-477b-9e5b-f1f75b21c03c';

/** Answers from inside the service's own processes with the version that they have loaded. */
const WHICH = {
  script: `import importlib.metadata\ndef application(_, start):\n  start('200 OK', [])\n  return [importlib.metadata.version('keystone').encode()]\n`,
  directives: [
    'Alias /which /etc/keystone/which.wsgi',
    '<Location /which>',
    'SetHandler wsgi-script',
    'Options +ExecCGI',
    'WSGIProcessGroup internal',
    'WSGIApplicationGroup %{GLOBAL}',
    '</Location>',
  ].join('\n'),
};

/** Only the MariaDB and Memcached operators are simulated. Their servers are real. */
export async function startCloudLab() {
  const lab = await startFullLab({
    crds: ['deploy/crds/keystone', 'deploy/crds/placement'],
    foreignKinds: OPENSTACK_KINDS,
  });
  await simulateMemcached(lab, OPENSTACK_IMAGE);
  return { lab, mariadb: await SimulatedMariaDb.start(lab, OPENSTACK_IMAGE) };
}

/** Keystone and Placement with two replicas each, on a real MariaDB and memcached. */
export class Cloud extends ServiceNamespace {
  static async start(lab, mariadb, namespace, release) {
    const kinds = [KeystoneApi, KeystoneService, KeystoneEndpoint, PlacementApi];
    const cloud = await new Cloud(
      lab,
      namespace,
      { kind: KeystoneApi, name: 'keystone', kinds },
      300_000,
    ).create();
    cloud.mariadb = mariadb;
    await mariadb.provide(namespace);
    const shared = {
      secret: 'osp-secret',
      databaseInstance: 'openstack',
      containerImage: release.image,
      replicas: 2,
    };
    const keystone = {
      httpdCustomization: { processNumber: 1, customConfigSecret: 'httpd' },
      defaultConfigOverwrite: { 'which.wsgi': WHICH.script },
      // So that every request reaches the database, and a login costs little.
      customServiceConfig: '[token]\ncaching = false\n[identity]\npassword_hash_rounds = 4\n',
    };
    await cloud.put(
      secret('osp-secret', { AdminPassword: 'admin-pw-1', PlacementPassword: 'placement-pw-1' }),
      secret('httpd', { which: WHICH.directives }),
      object(Memcached, 'memcached', { spec: { containerImage: 'unused' } }),
      object(KeystoneApi, 'keystone', { spec: { ...shared, ...keystone } }),
      object(PlacementApi, 'placement', { spec: shared }),
    );
    await cloud.settled();
    await cloud.populate();
    return cloud;
  }

  /** `address` picks a pod. */
  async request(service, method, path, { token, body, address, headers } = {}) {
    const url = `http://${service}-internal.${this.namespace}.svc:${PORTS[service]}${path}`;
    const all = {
      ...(token && { 'x-auth-token': token }),
      'openstack-api-version': 'placement 1.20',
      ...headers,
    };
    const reply = await http({ method, url, body, address, headers: all });
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
    return { ...reply, json: reply.text.startsWith('{') ? JSON.parse(reply.text) : undefined };
  }

  async logIn(name = 'admin', password = 'admin-pw-1') {
    const identity = {
      methods: ['password'],
      password: { user: { name, password, domain: { id: 'default' } } },
    };
    const scope = name === 'admin' ? { project: { name: 'admin', domain: { id: 'default' } } } : undefined;
    const { headers } = await this.request('keystone', 'POST', '/v3/auth/tokens', {
      body: { auth: { identity, scope } },
    });
    return headers['x-subject-token'];
  }

  async populate() {
    const body = { user: { name: 'member', password: 'member-pw-1' } };
    const token = await this.logIn();
    this.userId = (await this.request('keystone', 'POST', '/v3/users', { token, body })).json.user.id;
    this.memberToken = await this.logIn('member', 'member-pw-1');
    this.credentialId = await this.storeCredential('kept');
    await this.request('placement', 'POST', '/resource_providers', {
      token,
      body: { name: 'compute-0', uuid: PROVIDER },
    });
  }

  async storeCredential(blob, address) {
    const body = { credential: { type: 'cert', blob, user_id: this.userId } };
    const { json } = await this.request('keystone', 'POST', '/v3/credentials', {
      token: this.memberToken,
      body,
      address,
    });
    return json.credential.id;
  }

  async readCredential(id, address) {
    const { json } = await this.request('keystone', 'GET', `/v3/credentials/${id}`, {
      token: this.memberToken,
      address,
    });
    return json.credential.blob;
  }

  /** Issues and validates a token, and reads what `populate` stored. */
  async use() {
    const token = await this.logIn();
    const headers = { 'x-subject-token': await this.logIn('member', 'member-pw-1') };
    await this.request('keystone', 'GET', '/v3/auth/tokens', { token: headers['x-subject-token'], headers });
    const provider = await this.request('placement', 'GET', `/resource_providers/${PROVIDER}`, { token });
    expect([provider.json.name, await this.readCredential(this.credentialId)]).toEqual(['compute-0', 'kept']);
  }

  /** Repeats `round` for as long as `work` takes, and expects none to fail. Short work can wait for enough rounds. */
  async undisturbed(work, round = () => this.use()) {
    const failures = [];
    let running = true;
    let rounds = 0;
    const client = (async () => {
      for (; running; rounds++) await round().catch((error) => failures.push(error.message));
    })();
    const enoughRounds = () => this.eventually(() => expect(rounds).toBeGreaterThan(10));
    await work(enoughRounds).finally(() => ((running = false), client));
    expect([failures, rounds > 10]).toEqual([[], true]);
  }

  podsOf = async (service) =>
    (await this.list(Pod, { service })).filter(
      ({ metadata }) => metadata.ownerReferences[0].kind === 'ReplicaSet',
    );

  /** Both are ready, and no old pod is left. */
  async settled() {
    for (const service of SERVICES) await this.ready(KINDS[service], service);
    for (const service of SERVICES)
      await this.eventually(async () => expect(await this.podsOf(service)).toHaveLength(2));
  }

  setImage = (service, { image }) => this.patch(KINDS[service], service, { spec: { containerImage: image } });

  annotate = (service, annotations) => this.patch(KINDS[service], service, { metadata: { annotations } });

  reaches = (service, step) =>
    this.until(ConfigMap, `${service}-release`, ({ data }) => expect(data['upgrade.step']).toBe(step));

  async expectRunning(release, services = SERVICES) {
    for (const service of services)
      expect((await this.podsOf(service)).map(({ spec }) => spec.containers[0].image)).toEqual([
        release.image,
        release.image,
      ]);
    for (const { status } of services.includes('keystone') ? await this.podsOf('keystone') : [])
      expect((await this.request('keystone', 'GET', '/which', { address: status.podIP })).text).toBe(
        release.keystone,
      );
  }

  sql = (statements) => this.mariadb.sql(this.namespace, 'openstack', statements);

  inDatabase = (command) =>
    this.lab.kubectl([
      'exec',
      '-n',
      this.namespace,
      'deployment/openstack',
      '--',
      'sh',
      '-c',
      command.replace(/\bmariadb(-dump)?/g, '$& --no-defaults --socket=/tmp/mariadb.sock -uroot'),
    ]);

  /** The tables of both services, and the migrations that they have had. */
  async schemas() {
    const tables = await this.inDatabase('mariadb-dump --no-data --compact --databases keystone placement');
    const heads = await this.sql(
      SERVICES.map((name) => `SELECT * FROM ${name}.alembic_version ORDER BY 1`).join(';'),
    );
    // Keystone's first migration makes a table's indexes in a different order each time.
    const sorted = (table) =>
      table
        .replace(/,$| AUTO_INCREMENT=\d+/gm, '')
        .split('\n')
        .sort()
        .join('\n');
    return heads + tables.split('CREATE TABLE').map(sorted).join('\n');
  }
}
