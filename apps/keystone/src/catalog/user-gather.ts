import type { KeystoneApiWithDefaults, KeystoneService } from '@plinth/api-keystone';
import { isRecord, isTerminating } from '@plinth/api-kubernetes';
import type { Entity, IdentityClient } from '@plinth/keystone-client';
import { adminOf } from '../api/profile';
import type { Logins } from './logins';
import { isForeign, isMarkedFor, isOurs, isSameName, listedIn } from './ownership';

export const SERVICE_PROJECT = 'service';
const ROLES = ['admin', 'service'];

/** Names the former users that may go. */
export const REMOVE_USERS = 'plinth.internal/remove-users';

/** What Keystone holds for a KeystoneService's user. */
export interface FoundUser {
  readonly project: Entity | undefined;
  readonly user: Entity | undefined;
  /** Keystone has refused to change the user. */
  readonly isReadOnly: boolean;
  /** The users of ours that the spec named before. */
  readonly formerUsers: readonly Entity[];
  readonly roles: readonly {
    readonly name: string;
    readonly role: Entity | undefined;
    readonly isAssigned: boolean;
  }[];
  /** Whether the Secret's password logs the user in. `version` names the two. Undefined if it must not be tried. */
  readonly login: LoginCheck | undefined;
}

export interface LoginCheck {
  readonly version: string;
  readonly isAccepted: boolean;
  /** Keystone's words, if it refuses the password although that has just been set. */
  readonly refusalOnceSet?: string;
}

export interface Credentials {
  readonly password: string;
  readonly secretVersion: string;
}

/** The names of the users that a Service's status says it has had. */
export const recordedUsers = ({ status }: KeystoneService): string[] =>
  [status?.serviceUser ?? [], status?.formerUsers ?? []].flat();

/** The user is this Service's, or one that it has shared with another of the namespace. */
export const belongsTo = (service: KeystoneService, user: Entity): boolean =>
  isMarkedFor(service, user) ||
  (isOurs(service, user) && recordedUsers(service).some((name) => isSameName(name, user.name)));

/** The same name can be in any number of domains. Keystone does the comparing. */
export const inDefault = async (client: IdentityClient, collection: string, name: string) =>
  (await client.list(collection, { name: name.trim(), domain_id: 'default' }))[0];

const idOf = (reference: unknown) =>
  isRecord(reference) && typeof reference.id === 'string' ? reference.id : [];

async function lookUpFormerUsers(
  client: IdentityClient,
  service: KeystoneService,
  project: Entity | undefined,
) {
  const names = [...recordedUsers(service), ...listedIn(service, REMOVE_USERS)].filter(
    (name) => !isSameName(name, service.spec.serviceUser),
  );
  // A restore drops the status, so a deletion looks at every member of the project.
  const members =
    project && isTerminating(service)
      ? await client.query('role_assignments', { 'scope.project.id': project.id })
      : [];
  const found: (Entity | undefined)[] = [];
  for (const name of new Set(names)) found.push(await inDefault(client, 'users', name));
  for (const id of new Set(members.flatMap(({ user }) => idOf(user))))
    found.push(await client.get('users', id));
  const users = found.flatMap((user) => (user && belongsTo(service, user) ? user : []));
  return [...new Map(users.map((user) => [user.id, user])).values()];
}

export async function lookUpUser(
  client: IdentityClient,
  service: KeystoneService,
  credentials: Credentials | undefined,
  { logins, now }: { logins: Logins; now: Date },
): Promise<FoundUser> {
  const project = await inDefault(client, 'projects', SERVICE_PROJECT);
  const user = await inDefault(client, 'users', service.spec.serviceUser);
  const assignments =
    project && user
      ? await client.query('role_assignments', { 'user.id': user.id, 'scope.project.id': project.id })
      : [];
  const known = (await Promise.all(ROLES.map((name) => client.list('roles', { name })))).flat();
  const roles = ROLES.map((name) => {
    const role = known.find((candidate) => isSameName(candidate.name, name));
    return { name, role, isAssigned: assignments.some((assignment) => idOf(assignment.role) === role?.id) };
  });
  const formerUsers = (await lookUpFormerUsers(client, service, project)).filter(({ id }) => id !== user?.id);
  const found = { project, user, formerUsers, roles, isReadOnly: logins.readOnlyUsers.has(user?.id ?? '') };
  if (!user || !credentials || user.enabled === false || isForeign(service, user) || isTerminating(service))
    return { ...found, login: undefined };

  const version = `${user.id}/${credentials.secretVersion}`;
  const wasSet = logins.isUnproven(version);
  if (!wasSet && version === service.status?.refusedPasswordVersion)
    return { ...found, login: { version, isAccepted: false } };
  const refusal = await logins.check(version, now, () =>
    client.passwordRefusal(user.id, credentials.password),
  );
  const login = { version, isAccepted: refusal === undefined, refusalOnceSet: wasSet ? refusal : undefined };
  return { ...found, login };
}

/** The administrator that bootstrap made. That of an external Keystone is someone else's, and is never changed. */
export async function lookUpAdministrator(
  client: IdentityClient,
  api: KeystoneApiWithDefaults,
  logins: Logins,
) {
  const user = api.spec.externalKeystoneAPI ? undefined : await inDefault(client, 'users', adminOf(api).user);
  return user && !logins.readOnlyUsers.has(user.id) ? user : undefined;
}
