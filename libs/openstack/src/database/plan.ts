import { isTerminating, nameOf, Secret, secretValue, type Service } from '@plinth/api-kubernetes';
import { MariaDbDatabase } from '@plinth/api-openstack';
import { done, isTrue, type Outcome, problemsIn, stalled, summarize } from '@plinth/conditions';
import { combine, ensure, type Work } from '@plinth/runtime';
import { absent, invalidSecret, invalidSpec, missing } from '../outcomes';
import { readValue } from '../passwords';
import { ownedMetadata, type Subject } from '../service/subject';
import { PASSWORD_KEY, planAccount } from './account';
import type { DatabaseConnection } from './connection';
import type { DatabaseInputs } from './gather';
import { allowDeletion, finalizerOfAccount, waitingForOperator } from './operator';

export interface DatabasePlan {
  /** What is wrong with the credentials that the user gave. It belongs to InputReady. */
  readonly input: Outcome;
  /** For DBReady. */
  readonly database: Work;
  /** For MariaDBAccountReady, in the protocol that has accounts. */
  readonly account?: Work;
  /** Usable once all three are ready. */
  readonly connection: DatabaseConnection;
}

export function planDatabase(subject: Subject, inputs: DatabaseInputs): DatabasePlan {
  const { externalDatabase, tls } = subject.owner.spec;
  const read = (key: string) => readValue(inputs.secretName, inputs.secret, key, 'database');
  if (externalDatabase) {
    const user = read('username');
    const password = read('password');
    const certificate = secretValue(inputs.secret, 'ca.crt');
    const { host, port, name } = externalDatabase;
    return {
      input: inputs.secret
        ? summarize(problemsIn(user, password))
        : absent(Secret, inputs.secretName, 'create it with the keys username and password'),
      database: { outcome: done },
      connection: {
        host,
        port,
        schema: name,
        user: user.value ?? '',
        password: password.value ?? '',
        trust: certificate ? { certificate } : undefined,
      },
    };
  }

  const schema = subject.profile.name;
  const password = read(PASSWORD_KEY);
  const { name = '', namespace = '' } = inputs.hosts[0]?.metadata ?? {};
  const longName = `${name}.${namespace}.svc`;
  const trust = tls?.caBundleSecretName && inputs.database?.status?.tlsSupport ? 'bundle' : undefined;
  const database = planSchema(subject, inputs);
  if (inputs.protocol === 'shared') {
    // Galera's certificate has only the long names.
    const host = trust ? longName : name;
    const connection = { host, schema, user: schema, password: password.value ?? '', trust } as const;
    return {
      input: password.problem ?? checkSharedLogin(schema, inputs, password.value),
      database,
      connection,
    };
  }
  const connection = {
    host: longName,
    schema,
    user: inputs.account?.spec.userName ?? '',
    password: password.value ?? '',
    trust,
  } as const;
  return { input: done, database, account: planAccount(subject, inputs, password), connection };
}

function checkSharedLogin(
  schema: string,
  { sharedLogin: { key, user = schema }, secret, secretName }: DatabaseInputs,
  password: string,
): Outcome {
  if (user !== schema)
    return invalidSpec(
      'spec.databaseUser',
      `spec.databaseUser is ${user}, but mariadb-operator names the user as the schema`,
      `set it to ${schema}`,
    );
  if (/['\\]/.test(password))
    return invalidSecret(
      secretName,
      `${PASSWORD_KEY} of Secret ${secretName} has a single quote or a backslash, which mariadb-operator puts into SQL as it is`,
      'use a password without',
    );
  if ((secretValue(secret, key) ?? password) === password) return done;
  return invalidSecret(
    secretName,
    `${key} of Secret ${secretName} differs from its ${PASSWORD_KEY}, which mariadb-operator gives the user`,
    'make them equal',
  );
}

function planSchema(
  subject: Subject,
  { protocol, hasOperator, hosts, database, accounts, secretName }: DatabaseInputs,
): Work {
  const { profile, owner } = subject;
  const instance = owner.spec.databaseInstance ?? '';
  if (!hasOperator)
    return {
      outcome: missing('mariadb-operator is not installed', {
        remedy: 'install it, or set spec.externalDatabase',
      }),
    };
  // An account holds its MariaDBDatabase for as long as it exists, and deleting it would drop the user under the pods.
  if (database && isTerminating(database))
    return allowDeletion(
      subject,
      MariaDbDatabase,
      database,
      accounts.filter((account) => !isTerminating(account)).map(finalizerOfAccount),
    );

  const manifest = {
    metadata: {
      ...ownedMetadata(subject, profile.name, { dbName: instance }),
      finalizers: [profile.finalizers[0]],
    },
    spec: { name: profile.name, secret: protocol === 'shared' ? secretName : undefined },
  };
  const isCreated =
    protocol === 'shared'
      ? database?.status?.completed
      : isTrue(database?.status?.conditions, 'MariaDBDatabaseReady');
  // A schema that exists is not moved to an instance that does not.
  const work =
    database && hosts.length === 0 ? { outcome: done } : ensure(owner, MariaDbDatabase, manifest, database);
  const creation = isCreated ? done : waitingForOperator(database ?? { ...MariaDbDatabase, ...manifest });
  return combine(work, { outcome: checkInstance(instance, hosts) ?? creation });
}

function checkInstance(instance: string, hosts: readonly Service[]): Outcome | undefined {
  if (hosts.length === 1) return undefined;
  const labels = `app=mariadb,cr=mariadb-${instance}`;
  if (hosts.length > 1)
    return stalled('AmbiguousDatabase', `${hosts.map(nameOf).join(' and ')} all have the labels ${labels}`, {
      remedy: 'keep them on one',
    });
  return missing(`no Service has the labels ${labels}`, {
    remedy: 'create the database instance, or correct spec.databaseInstance',
    field: 'spec.databaseInstance',
  });
}
