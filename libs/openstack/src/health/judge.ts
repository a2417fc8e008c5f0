// What the findings of a check mean for a service.
import { isList } from '@plinth/api-kubernetes';
import { done, failed, listSome, type Outcome, ready, stalled, withCauses } from '@plinth/conditions';
import type { DatabaseConnection } from '../database/connection';
import { type Subject, titleOf } from '../service/subject';
import { REMEDIES } from '../workload/remedies';
import type { Answer, Findings } from './probe';

/** The reason of a service that serves, but more slowly than it should. */
export const DEGRADED = 'Degraded';

export interface Circumstances {
  readonly subject: Subject;
  /** Undefined for a service that runs elsewhere. */
  readonly connection: DatabaseConnection | undefined;
  /** What a 401 to the login means. */
  readonly refusal: Outcome;
}

/** The texts in a list that a pod has sent. */
export const textsIn = (value: unknown): string[] =>
  (isList(value) ? value : []).filter((item) => typeof item === 'string');

// The numbers of MySQL's errors.
const REFUSED = [1044, 1045, 1130, 1142, 1698, 1820, 1862, 4151];
const NO_SCHEMA = 1049;
const NO_TLS = 2026;
const FIRST_OF_CLIENT = 2000;

const emptySchema = ({ schema, host }: DatabaseConnection) =>
  stalled('SchemaEmpty', `the schema ${schema} in the database at ${host} is empty`, REMEDIES.lostSchema());

function databaseFault({ pod }: Findings, { subject, connection }: Circumstances): Outcome | undefined {
  if (!connection) return undefined;
  if (pod?.schema === 'empty') return emptySchema(connection);
  if (pod?.databaseError === undefined) return undefined;
  const { spec } = subject.owner;
  const code = Number(pod.databaseError);
  const database = `the database at ${connection.host}`;
  if (REFUSED.includes(code))
    return stalled(
      'DatabaseRefused',
      `${database} refuses the pods' login (error ${code})`,
      REMEDIES.refused(spec),
    );
  if (code === NO_SCHEMA)
    return stalled('SchemaEmpty', `${database} has no schema ${connection.schema}`, {
      remedy: `create it, and then ${REMEDIES.lostSchema().remedy ?? ''}`,
    });
  if (code === NO_TLS)
    return stalled(
      'DatabaseUntrusted',
      `${database} offers no TLS that its CA vouches for`,
      REMEDIES.noTls(),
    );
  const what = code < FIRST_OF_CLIENT ? `answers with error ${code}` : 'does not answer';
  return failed('DatabaseUnavailable', `${database} ${what}`, REMEDIES.unreachable(spec));
}

function requestFault(
  service: string,
  what: string,
  answer: Answer | undefined,
  expected: readonly number[],
) {
  if (!answer || ('status' in answer && expected.includes(answer.status))) return undefined;
  return 'error' in answer
    ? failed('Unreachable', `${what} fails, as ${answer.error}`)
    : failed('RequestFailed', `${service} answers ${answer.status} to ${what}`, {
        remedy: `read ${service}'s log`,
      });
}

function remarksOn({ pod }: Findings): Outcome {
  const down = textsIn(pod?.cachesDown);
  const unknown = textsIn(pod?.unknownOptions);
  const [first = done, ...others] = [
    ...(down.length > 0
      ? [ready(DEGRADED, `the cache at ${listSome(down, 3)} does not answer, so requests are slower`)]
      : []),
    ...(unknown.length > 0 ? [ready('Ready', `this release does not know ${listSome(unknown, 8)}`)] : []),
  ];
  return others.length > 0 ? withCauses(first, others) : first;
}

export function judgeServing(findings: Findings, circumstances: Circumstances): Outcome {
  const { subject, connection, refusal } = circumstances;
  const { pod, login, request } = findings;
  const service = titleOf(subject.profile);
  const database = databaseFault(findings, circumstances);
  if (database) return database;
  // In the middle of a restore, Keystone has its table of users and none in it.
  const lacksUsers = connection && !subject.profile.checkPath && pod?.hasData === false;
  if (login && 'status' in login && login.status === 401)
    return lacksUsers ? emptySchema(connection) : refusal;
  const fault =
    requestFault('Keystone', 'a login', login, [201]) ??
    // A policy that forbids the request has shown that the service works.
    requestFault(service, 'a request with a token', request, [200, 403]);
  if (!fault) return remarksOn(findings);
  if (pod?.schema === 'older')
    return stalled(
      'SchemaOlder',
      `${fault.cause}, and the schema in the database is of an older release`,
      REMEDIES.olderSchema(),
    );
  const down = textsIn(pod?.cachesDown);
  return down.length > 0
    ? failed('CacheUnavailable', `${fault.cause}, and the cache at ${listSome(down, 3)} does not answer`)
    : fault;
}
