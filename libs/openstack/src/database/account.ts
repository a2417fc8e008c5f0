import {
  controllerOf,
  isControlledBy,
  isTerminating,
  type KubeObject,
  labelOf,
  mergeMetadata,
  nameOf,
  Secret,
  secretData,
} from '@plinth/api-kubernetes';
import { MariaDbAccount } from '@plinth/api-openstack';
import { awaiting, done, isTrue, type Result, stalled, waiting } from '@plinth/conditions';
import { createIfAbsent, update, type Work } from '@plinth/runtime';
import { ownedMetadata, type Subject } from '../service/subject';
import { accountLabels, accountName, type DatabaseInputs } from './gather';
import { allowDeletion, waitingForOperator } from './operator';

/** The key that mariadb-operator reads, in both protocols. */
export const PASSWORD_KEY = 'DatabasePassword';

/** mariadb-operator watches only the account. A change of this has it make the user on a new instance or MariaDBDatabase. */
const DATABASE = 'plinth.internal/database';

/** The MariaDBAccount, and the Secret with its generated password. */
export function planAccount(
  subject: Subject,
  { account, database, secret, secretName, successor, random }: DatabaseInputs,
  password: Result<string>,
): Work {
  const schema = account && labelOf(account, 'mariaDBDatabaseName');
  if (schema && schema !== subject.profile.name) {
    const details = { remedy: 'correct spec.databaseAccount', field: 'spec.databaseAccount' };
    return { outcome: stalled('NameTaken', `${nameOf(account)} is for the database ${schema}`, details) };
  }
  if (account && isTerminating(account)) return allowDeletion(subject, MariaDbAccount, account);
  if (secret && isTerminating(secret)) {
    const outcome = waiting('Deleting', `${nameOf(secret)} is being deleted`, { awaited: awaiting(secret) });
    if (!account || !successor) return { outcome };
    // mariadb-operator holds the Secret until the account names another.
    const copy = { metadata: ownedMetadata(subject, successor.name, {}), immutable: true, data: secret.data };
    const moved = { metadata: account.metadata, spec: { ...account.spec, secret: successor.name } };
    const message = `${nameOf(secret)} was deleted, so its password is now in Secret ${successor.name}`;
    return {
      writes: [createIfAbsent(Secret, copy, successor.live), update(MariaDbAccount, moved, account)],
      outcome,
      notice: { reason: 'PasswordMoved', message },
    };
  }
  const hex = Buffer.from(random).toString('hex');
  // An account can be shared, so an object that has another controller keeps it.
  const adopted = (name: string, live: KubeObject | undefined, labels = {}) => {
    const ours = ownedMetadata(subject, name, labels);
    const isFree = !live || !controllerOf(live) || isControlledBy(live, subject.owner);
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
    annotations: {
      [DATABASE]: `${subject.owner.spec.databaseInstance ?? ''}/${database?.metadata.uid ?? ''}`,
    },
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
  const pending = waitingForOperator(account ?? { ...MariaDbAccount, ...next });
  return {
    writes: [secretWrite, update(MariaDbAccount, next, account)],
    outcome: secret ? (password.problem ?? (isGranted ? done : pending)) : pending,
    notice: secret
      ? undefined
      : { reason: 'PasswordGenerated', message: `Generated the database password in Secret ${secretName}` },
  };
}
