import {
  controllerOf,
  finalizersOf,
  isTerminating,
  type KubeObject,
  labelOf,
  mergeMetadata,
  nameOf,
  Secret,
  secretData,
  secretValue,
} from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase } from '@plinth/api-openstack';
import {
  done,
  findCondition,
  isTrue,
  type Outcome,
  type SeverityCondition,
  stalled,
  summarize,
  waiting,
} from '@plinth/conditions';
import { createIfAbsent, update, type Write } from '@plinth/runtime';
import { missing } from '../conditions';
import { release } from '../finalizers';
import { isOutcome, readValue, textOf } from '../passwords';
import { combine, discard, ensure, isOurs, ownedMetadata, type Subject, type Work } from '../service';
import type { DatabaseConnection } from './connection';
import { accountLabels, accountName, type DatabaseInputs } from './gather';

/** The key that mariadb-operator reads, in both protocols. */
const PASSWORD_KEY = 'DatabasePassword';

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
    const { host, port = 3306, name } = externalDatabase;
    return {
      input: inputs.secret
        ? summarize([user, password].filter(isOutcome))
        : missing(
            `Secret ${inputs.secretName} does not exist; create it with the keys username and password`,
          ),
      database: { outcome: done },
      connection: {
        host,
        port,
        schema: name,
        user: textOf(user),
        password: textOf(password),
        trust: certificate ? { certificate } : undefined,
      },
    };
  }

  const schema = subject.profile.name;
  const password = read(PASSWORD_KEY);
  const { name = '', namespace = '' } = inputs.hosts[0]?.metadata ?? {};
  const trust = tls?.caBundleSecretName && inputs.database?.status?.tlsSupport ? 'bundle' : undefined;
  const database = planSchema(subject, inputs);
  if (inputs.protocol === 'shared') {
    const connection = { host: name, schema, user: schema, password: textOf(password), trust } as const;
    return {
      input: isOutcome(password) ? password : checkSharedLogin(schema, inputs, password),
      database,
      connection,
    };
  }
  const connection = {
    host: `${name}.${namespace}.svc`,
    schema,
    user: inputs.account?.spec.userName ?? '',
    password: textOf(password),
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
    return stalled(
      'InvalidSpec',
      `spec.databaseUser is ${user}, but mariadb-operator names the user as the schema; set it to ${schema}`,
    );
  if ((secretValue(secret, key) ?? password) === password) return done;
  return stalled(
    'InvalidInput',
    `${key} of Secret ${secretName} differs from its ${PASSWORD_KEY}, which mariadb-operator gives the user; make them equal`,
  );
}

function waitingFor(object: KubeObject & { status?: { conditions?: SeverityCondition[] } }): Outcome {
  const said = findCondition(object.status?.conditions, 'Ready');
  return waiting(
    'Requested',
    `waiting for mariadb-operator on ${nameOf(object)}${said?.status === 'False' ? `, which says: ${said.message ?? ''}` : ''}`,
  );
}

const remade = (
  subject: Subject,
  kind: typeof MariaDbDatabase | typeof MariaDbAccount,
  live: KubeObject,
): Work => ({
  writes: release(kind, [live], subject.profile.finalizers),
  outcome: waiting('Deleting', `${nameOf(live)} is being deleted, and is made again once it is gone`),
});

function planSchema(
  subject: Subject,
  { protocol, hasOperator, hosts, database, secretName }: DatabaseInputs,
): Work {
  const { profile, owner } = subject;
  const instance = owner.spec.databaseInstance ?? '';
  if (!hasOperator)
    return {
      outcome: missing('mariadb-operator is not installed; install it, or set spec.externalDatabase'),
    };
  if (database && isTerminating(database)) return remade(subject, MariaDbDatabase, database);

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
  const labels = `app=mariadb,cr=mariadb-${instance}`;
  // A schema that exists is not moved to an instance that does not.
  const work =
    database && hosts.length === 0 ? { outcome: done } : ensure(subject, MariaDbDatabase, manifest, database);
  return combine(work, {
    outcome:
      hosts.length === 0
        ? missing(
            `no Service has the labels ${labels}; create the database instance, or correct spec.databaseInstance`,
          )
        : hosts.length > 1
          ? stalled(
              'AmbiguousDatabase',
              `${hosts.map(nameOf).join(' and ')} all have the labels ${labels}; keep them on one`,
            )
          : isCreated
            ? done
            : waitingFor(database ?? { ...MariaDbDatabase, ...manifest }),
  });
}

function planAccount(
  subject: Subject,
  { account, secret, secretName, random }: DatabaseInputs,
  password: string | Outcome,
): Work {
  const schema = account && labelOf(account, 'mariaDBDatabaseName');
  if (schema && schema !== subject.profile.name) {
    const message = `${nameOf(account)} is for the database ${schema}; correct spec.databaseAccount`;
    return { outcome: stalled('NameTaken', message) };
  }
  if (account && isTerminating(account)) return remade(subject, MariaDbAccount, account);
  if (secret && isTerminating(secret))
    return { outcome: waiting('Deleting', `${nameOf(secret)} is being deleted`) };
  const hex = Buffer.from(random).toString('hex');
  // Whatever already has a controller keeps it: an account can be shared.
  const adopted = (name: string, live: KubeObject | undefined, labels = {}) => {
    const ours = ownedMetadata(subject, name, labels);
    const isFree = !live || !controllerOf(live) || isOurs(subject, live);
    return {
      ...ours,
      labels: Object.keys(labels).length > 0 ? labels : undefined,
      ownerReferences: isFree ? ours.ownerReferences : undefined,
    };
  };
  const secretMetadata = mergeMetadata(secret?.metadata, adopted(secretName, secret));
  const secretWrite = secret
    ? update(Secret, { ...secret, metadata: secretMetadata }, secret)
    : createIfAbsent(
        Secret,
        { metadata: secretMetadata, immutable: true, data: secretData({ [PASSWORD_KEY]: hex.slice(4) }) },
        secret,
      );

  const ours = {
    ...adopted(accountName(subject), account, accountLabels(subject)),
    finalizers: [subject.profile.finalizers[0]],
  };
  const spec = account?.spec ?? {
    userName: `${subject.profile.name}_${hex.slice(0, 4)}`,
    secret: secretName,
    requireTLS: false,
  };
  const next = { metadata: mergeMetadata(account?.metadata, ours), spec };
  const isGranted =
    isTrue(account?.status?.conditions, 'MariaDBAccountReady') &&
    (account?.status?.currentSecret || secretName) === secretName;
  const pending = waitingFor(account ?? { ...MariaDbAccount, ...next });
  return {
    writes: [secretWrite, update(MariaDbAccount, next, account)],
    outcome: !secret ? pending : isOutcome(password) ? password : isGranted ? done : pending,
    notice: secret
      ? undefined
      : { reason: 'PasswordGenerated', message: `Generated the database password in Secret ${secretName}` },
  };
}

/** Lets go of what an earlier spec used. Only after a rollout: mariadb-operator then drops the user that old pods log in as. */
export function releaseUnusedDatabase(
  subject: Subject,
  { protocol, database, accounts }: DatabaseInputs,
): Write[] {
  const { finalizers } = subject.profile;
  const unused = accounts.filter(
    ({ metadata }) => protocol !== 'account' || metadata.name !== accountName(subject),
  );
  const hasSchema =
    protocol === 'external' && database && finalizersOf(database).some((name) => finalizers.includes(name));
  return [
    ...release(MariaDbAccount, unused, finalizers),
    ...(hasSchema
      ? [
          ...release(MariaDbDatabase, [database], finalizers),
          ...(discard(subject, MariaDbDatabase, database).writes ?? []),
        ]
      : []),
  ];
}

/** For the owner's deletion. The schema and its data stay. */
export const releaseDatabase = ({ profile }: Subject, { databases, accounts }: DatabaseInputs): Write[] => [
  ...release(MariaDbAccount, accounts, profile.finalizers),
  ...release(MariaDbDatabase, databases, profile.finalizers),
];
