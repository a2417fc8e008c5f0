// What the parts of the simulated Keystone share.
import { randomBytes } from 'node:crypto';
import { isRecord } from '@plinth/api-kubernetes';

export type Entity = Record<string, unknown> & { id: string };
export type Reply = [status: number, body?: object, token?: string];

/** Whom a token was issued to. */
export interface Session {
  readonly user: string;
  readonly project: string | undefined;
}

export const newId = (): string => randomBytes(16).toString('hex');
export const at = (value: unknown, ...path: string[]): unknown =>
  path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
export const refuse = (code: number, message: string): Reply => [code, { error: { code, message } }];
export const shown = (entity: Entity): Entity => ({
  ...entity,
  password: undefined,
  secret: undefined,
  isPasswordExpired: undefined,
});
export const UNAUTHORIZED = refuse(401, 'The request you have made requires authentication.');

/** MariaDB compares text without case, accents and trailing spaces. */
const collator = new Intl.Collator('en', { sensitivity: 'base' });
export const isSame = (a: unknown, b: unknown): boolean =>
  typeof a === 'string' && typeof b === 'string' ? collator.compare(a.trimEnd(), b.trimEnd()) === 0 : a === b;

export interface Store {
  all(collection: string): Entity[];
  add(collection: string, fields: Record<string, unknown>): Entity;
  remove(collection: string, id: string): void;
}

/** The ids of a user's roles in a project. */
export const rolesOf = (store: Store, { user, project }: Session): unknown[] =>
  store
    .all('role_assignments')
    .filter((grant) => at(grant, 'user', 'id') === user && at(grant, 'scope', 'project', 'id') === project)
    .map((grant) => at(grant, 'role', 'id'));
