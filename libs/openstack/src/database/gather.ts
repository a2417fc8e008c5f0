import { digest, isTerminating, type Labels, Secret, Service } from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase } from '@plinth/api-openstack';
import { beside, type Sources } from '@plinth/runtime';
import type { Subject } from '../service/subject';

/** The older protocol, in which mariadb-operator makes a user named as the schema, with a password from our Secret. */
export interface SharedLogin {
  /** The key that the spec selects, which must agree with the one that the operator reads. */
  readonly key: string;
  readonly user?: string;
  /** Use this protocol even where mariadb-operator has accounts. */
  readonly isPreferred?: boolean;
}

export interface DatabaseInputs {
  readonly protocol: 'external' | 'shared' | 'account';
  readonly sharedLogin: SharedLogin;
  readonly hasOperator: boolean;
  /** The Services of the database instance. */
  readonly hosts: readonly Service[];
  readonly database: MariaDbDatabase | undefined;
  /** All in the namespace: the originals once named ours after its owner. */
  readonly databases: readonly MariaDbDatabase[];
  readonly account: MariaDbAccount | undefined;
  /** Every account on our schema. */
  readonly accounts: readonly MariaDbAccount[];
  /** The Secret with the password. */
  readonly secretName: string;
  readonly secret: Secret | undefined;
  /** While an account's Secret is being deleted: the one that takes its password over. */
  readonly successor: { readonly name: string; readonly live: Secret | undefined } | undefined;
  /** For a new account's name and password. */
  readonly random: Uint8Array;
}

export const accountLabels = ({ profile }: Subject): Labels => ({ mariaDBDatabaseName: profile.name });
export const accountName = ({ profile, owner }: Subject): string =>
  owner.spec.databaseAccount || profile.name;

export async function gatherDatabase(
  subject: Subject,
  { read, randomBytes }: Sources,
  sharedLogin: SharedLogin,
): Promise<DatabaseInputs> {
  const { metadata, spec } = subject.owner;
  const { namespace } = metadata;
  const [hosts, databases, account, accounts] = await Promise.all([
    read.list(Service, {
      namespace,
      labels: { app: 'mariadb', cr: `mariadb-${spec.databaseInstance ?? ''}` },
    }),
    read.list(MariaDbDatabase, { namespace }),
    read.get(MariaDbAccount, beside(subject.owner, accountName(subject))),
    read.list(MariaDbAccount, { namespace, labels: accountLabels(subject) }),
  ]);
  const protocol = spec.externalDatabase
    ? 'external'
    : sharedLogin.isPreferred || !read.isInstalled(MariaDbAccount)
      ? 'shared'
      : 'account';
  const secretName = {
    external: spec.externalDatabase?.secret ?? '',
    shared: spec.secret,
    account: account?.spec.secret ?? `${accountName(subject)}-db-secret`,
  }[protocol];
  const secret = await read.get(Secret, beside(subject.owner, secretName));
  const nextName = `${accountName(subject)}-db-secret-${digest(secret?.metadata.uid).slice(0, 5)}`;
  const successor =
    protocol === 'account' && account && secret && isTerminating(secret)
      ? { name: nextName, live: await read.get(Secret, beside(subject.owner, nextName)) }
      : undefined;
  const database = databases.find(({ metadata }) => metadata.name === subject.profile.name);
  const hasOperator = read.isInstalled(MariaDbDatabase);
  return {
    protocol,
    sharedLogin,
    hasOperator,
    hosts,
    database,
    databases,
    account,
    accounts,
    secretName,
    secret,
    successor,
    random: randomBytes(18),
  };
}
