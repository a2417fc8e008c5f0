import { createHash } from 'node:crypto';
import {
  complete,
  Deployment,
  finalizersOf,
  isTerminating,
  labelOf,
  Secret,
  secretValue,
  Service,
} from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase } from '@plinth/api-openstack';
import { type Lab, NotYet, simulate, until } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';
import { report, restrictedPod, setFinalizer, trueConditions } from './common';

const DATABASE_FINALIZER = 'openstack.org/mariadbdatabase';
const ACCOUNT_FINALIZER = 'openstack.org/mariadbaccount';
const SOCKET = '--socket=/tmp/mariadb.sock';
const SERVER = [
  'mariadb-install-db --no-defaults --datadir=/tmp/data --auth-root-authentication-method=normal --skip-test-db --innodb-log-file-size=8M',
  `exec mariadbd --no-defaults --datadir=/tmp/data ${SOCKET} --pid-file=/tmp/pid --skip-name-resolve --innodb-log-file-size=8M`,
].join(' && ');

const identifier = (name: string) => `\`${name.replaceAll('`', '``')}\``;
const sha1 = (data: string | Buffer) => createHash('sha1').update(data).digest();

/**
 * Stands in for mariadb-operator, in both of its protocols. Given an image, it makes real schemas and users on a real
 * server in each namespace. Without one there is no server, and it only reports.
 */
export class SimulatedMariaDb {
  /** `namespace/user` for each user that exists. */
  readonly users = new Set<string>();
  /** The instance and Secret that each account's user was last made with, by the account's UID. */
  readonly grants = new Map<string | undefined, string>();

  private constructor(
    private readonly lab: Lab,
    private readonly image: string | undefined,
  ) {}

  static async start(lab: Lab, image?: string): Promise<SimulatedMariaDb> {
    const operator = new SimulatedMariaDb(lab, image);
    await simulate(lab, 'mariadb-operator', MariaDbDatabase, (database, client) =>
      operator.onDatabase(database, client),
    );
    await simulate(lab, 'mariadb-operator', MariaDbAccount, (account, client) =>
      operator.onAccount(account, client),
    );
    return operator;
  }

  /** What a Galera object would get: a server, and a Service with the labels that services look for. */
  async provide(namespace: string, name = 'openstack'): Promise<void> {
    const { client } = this.lab;
    const labels = { app: 'mariadb', cr: `mariadb-${name}` };
    const metadata = { namespace, name, labels };
    await client.apply(
      Service,
      complete(Service, { metadata, spec: { selector: labels, ports: [{ port: 3306 }] } }),
    );
    if (this.image === undefined) return;
    const readinessProbe = { tcpSocket: { port: 3306 }, periodSeconds: 1 };
    const pod = restrictedPod({
      name: 'mariadb',
      image: this.image,
      command: ['sh', '-c', SERVER],
      readinessProbe,
    });
    await client.apply(
      Deployment,
      complete(Deployment, {
        metadata,
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
      }),
    );
    await until(() => this.sql(namespace, name, 'SELECT 1'), { timeoutMs: 120_000 });
  }

  /** Makes a schema and, with a password, a user who may use it. */
  async grant(
    namespace: string,
    instance: string,
    schema: string,
    login?: { user: string; password: string },
  ): Promise<void> {
    const statements = [`CREATE DATABASE IF NOT EXISTS ${identifier(schema)} CHARACTER SET utf8`];
    if (login) {
      // As a hash, so that the password is on no command line.
      const hash = `*${sha1(sha1(login.password)).toString('hex').toUpperCase()}`;
      statements.push(
        `GRANT ALL ON ${identifier(schema)}.* TO ${identifier(login.user)}@'%' IDENTIFIED BY PASSWORD '${hash}'`,
      );
    }
    await this.sql(namespace, instance, statements.join('; '));
    if (login) this.users.add(`${namespace}/${login.user}`);
  }

  async sql(namespace: string, instance: string, statements: string): Promise<string> {
    if (!instance || !(await this.lab.client.get(Service, { namespace, name: instance })))
      throw new NotYet(`there is no instance ${instance}`);
    if (this.image === undefined) return '';
    const server = await this.lab.client.get(Deployment, { namespace, name: instance });
    if (!server?.status?.readyReplicas) throw new NotYet(`the instance ${instance} is starting`);
    return this.lab.kubectl([
      'exec',
      '-n',
      namespace,
      `deployment/${instance}`,
      '--',
      'mariadb',
      '--no-defaults',
      SOCKET,
      '-uroot',
      '-BNe',
      statements,
    ]);
  }

  private async onDatabase(database: MariaDbDatabase, client: ApiClient): Promise<void> {
    const { namespace = '' } = database.metadata;
    // Deleting the object does not drop the schema.
    await setFinalizer(client, MariaDbDatabase, database, DATABASE_FINALIZER, !isTerminating(database));
    if (
      isTerminating(database) ||
      !finalizersOf(database).includes(DATABASE_FINALIZER) ||
      database.status?.completed
    )
      return;
    const { name = '', secret } = database.spec;
    const login =
      secret === undefined
        ? undefined
        : { user: name, password: await passwordIn(client, namespace, secret) };
    if (login && /['\\]/.test(login.password)) throw new Error("the password breaks the operator's SQL");
    await this.grant(namespace, labelOf(database, 'dbName') ?? '', name, login);
    const conditions = trueConditions(database, 'Ready', 'MariaDBDatabaseReady', 'MariaDBServerReady');
    await report(client, MariaDbDatabase, database, { completed: true, tlsSupport: false, conditions });
  }

  private async onAccount(account: MariaDbAccount, client: ApiClient): Promise<void> {
    const { namespace = '', name } = account.metadata;
    const { userName, secret } = account.spec;
    const databaseName = labelOf(account, 'mariaDBDatabaseName');
    if (databaseName === undefined) return;
    const database = await client.get(MariaDbDatabase, { namespace, name: databaseName });
    const instance = (database && labelOf(database, 'dbName')) ?? '';
    const setFinalizers = async (present: boolean) => {
      await setFinalizer(
        client,
        Secret,
        await client.get(Secret, { namespace, name: secret }),
        ACCOUNT_FINALIZER,
        present,
      );
      await setFinalizer(client, MariaDbDatabase, database, `${ACCOUNT_FINALIZER}-${name}`, present);
      await setFinalizer(client, MariaDbAccount, account, ACCOUNT_FINALIZER, present);
    };

    if (isTerminating(account)) {
      if (finalizersOf(account).join() !== ACCOUNT_FINALIZER) return;
      // The server may be gone already, with its namespace.
      await this.sql(namespace, instance, `DROP USER IF EXISTS ${identifier(userName)}@'%'`).catch(
        () => undefined,
      );
      this.users.delete(`${namespace}/${userName}`);
      return setFinalizers(false);
    }
    if (!database?.status?.completed) throw new NotYet('the schema comes first');
    await setFinalizers(true);
    const grant = `${instance}/${secret}`;
    if (!finalizersOf(account).includes(ACCOUNT_FINALIZER)) return;
    const { currentSecret } = account.status ?? {};
    if (this.grants.get(account.metadata.uid) === grant && currentSecret === secret) return;
    const password = await passwordIn(client, namespace, secret);
    const conditions = trueConditions(account, 'Ready', 'MariaDBAccountReady');
    if (!/^[\w@#%^*=+:,.!~-]+$/.test(password)) {
      const refusal = { status: 'False', message: 'the password has a character that is not allowed' };
      return report(client, MariaDbAccount, account, {
        conditions: conditions.map((each) => ({ ...each, ...refusal })),
      });
    }
    await this.grant(namespace, instance, database.spec.name ?? '', { user: userName, password });
    this.grants.set(account.metadata.uid, grant);
    if (currentSecret && currentSecret !== secret)
      await setFinalizer(
        client,
        Secret,
        await client.get(Secret, { namespace, name: currentSecret }),
        ACCOUNT_FINALIZER,
        false,
      );
    await report(client, MariaDbAccount, account, { currentSecret: secret, conditions });
  }
}

async function passwordIn(client: ApiClient, namespace: string, name: string): Promise<string> {
  const password = secretValue(await client.get(Secret, { namespace, name }), 'DatabasePassword');
  if (!password) throw new NotYet(`Secret ${name} has no DatabasePassword`);
  return password;
}
