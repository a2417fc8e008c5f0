import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { byAge, isRecord, isTerminating, nameOf, Secret } from '@plinth/api-kubernetes';
import { type Outcome, stalled } from '@plinth/conditions';
import { type Entity, type IdentityClient, isOutcome, readValue } from '@plinth/openstack';
import type { Sources } from '@plinth/runtime';
import { adminOf } from '../api/profile';
import { type CatalogOptions, connect, type Link } from './connect';

export const SERVICE_PROJECT = 'service';
export const ROLES = ['admin', 'service'];

/** What Keystone holds for one KeystoneService. */
export interface Registered {
  readonly service: Entity | undefined;
  /** Entries like the recorded one, without endpoints. Keystone stores a registration twice if it is sent twice. */
  readonly copies: readonly Entity[];
  readonly project: Entity | undefined;
  readonly user: Entity | undefined;
  /** The user that the spec named before. */
  readonly formerUser: Entity | undefined;
  readonly roles: readonly {
    readonly name: string;
    readonly role: Entity | undefined;
    readonly isAssigned: boolean;
  }[];
  /** Names the user and the version of the Secret, if the user is known to have that password. */
  readonly passwordVersion: string | undefined;
}

export interface Inputs {
  readonly service: KeystoneService;
  /** The user's password, or why it must not be set. */
  readonly password: string | Outcome;
  /** The namespace's other Services that are not being deleted. */
  readonly others: readonly KeystoneService[];
  /** Another Service that has the entry of this name and type. */
  readonly twin: KeystoneService | undefined;
  /** The Endpoints of this Service. Read only during deletion. */
  readonly endpoints: readonly KeystoneEndpoint[];
  readonly link: Link<Registered>;
  readonly now: Date;
}

export async function gather(
  service: KeystoneService,
  { read, now }: Sources,
  options: CatalogOptions,
): Promise<Inputs> {
  const {
    metadata: { namespace, name },
    spec,
  } = service;
  const passwordOf = async ({ spec }: KeystoneService) => {
    const secret = await read.get(Secret, { namespace, name: spec.secret });
    return { secret, password: readValue(spec.secret, secret, spec.passwordSelector, 'environment') };
  };
  const isNamesake = (other: KeystoneService) =>
    other.spec.serviceName === spec.serviceName && other.spec.serviceType === spec.serviceType;
  const shares = (other: KeystoneService) =>
    isNamesake(other) || [spec.serviceUser, service.status?.serviceUser].includes(other.spec.serviceUser);
  const related = await read.list(KeystoneService, {
    namespace,
    where: (other) => shares(other) && !isTerminating(other),
  });
  const endpoints = isTerminating(service) ? await read.list(KeystoneEndpoint, { namespace }) : [];
  const { secret, password: given } = await passwordOf(service);

  const isRegistered = ({ status }: KeystoneService) => Number(status?.serviceID !== undefined);
  const [holder] = related
    .filter(isNamesake)
    .sort((a, b) => isRegistered(b) - isRegistered(a) || byAge(a, b));
  const twin = holder?.metadata.name === name ? undefined : holder;

  // Of Services that share a user, the oldest sets the password.
  const [first = service] = related
    .filter((other) => other.spec.serviceUser === spec.serviceUser)
    .sort(byAge);
  const theirs = (await passwordOf(first)).password;
  let password = given;
  if (!isOutcome(given) && !isOutcome(theirs) && theirs !== given) {
    password = stalled(
      'PasswordConflict',
      `${nameOf(first)} gives the user ${spec.serviceUser} another password; use the same one, or another user`,
    );
  }

  const secretVersion = `${secret?.metadata.uid ?? ''}/${secret?.metadata.resourceVersion ?? ''}/${spec.passwordSelector}`;
  const link = await connect(service, read, options, (client) =>
    lookUp(client, service, isOutcome(password) ? undefined : password, secretVersion),
  );
  if (link.api && spec.serviceUser.toLowerCase() === adminOf(link.api).user.toLowerCase()) {
    password = stalled(
      'InvalidSpec',
      `spec.serviceUser is the administrator of ${nameOf(link.api)}; use another user`,
    );
  }
  return {
    service,
    password,
    others: related.filter(({ metadata }) => metadata.name !== name),
    twin,
    endpoints,
    link,
    now,
  };
}

async function lookUp(
  client: IdentityClient,
  { spec, status }: KeystoneService,
  password: string | undefined,
  secretVersion: string,
): Promise<Registered> {
  // The same name can be in any number of domains.
  const inDefault = async (collection: string, name: string) =>
    (await client.list(collection, { name, domain_id: 'default' }))[0];
  // By id first, so that a renamed service is the same entry.
  const recorded = status?.serviceID ? await client.get('services', status.serviceID) : undefined;
  const namesakes = await client.list('services', { type: spec.serviceType, name: spec.serviceName });
  const service = recorded ?? namesakes[0];
  const copies = [];
  for (const other of namesakes.filter(
    ({ id, description }) => recorded && id !== recorded.id && description === recorded.description,
  ))
    if ((await client.list('endpoints', { service_id: other.id })).length === 0) copies.push(other);
  const [project, user] = [
    await inDefault('projects', SERVICE_PROJECT),
    await inDefault('users', spec.serviceUser),
  ];
  const assignments =
    project && user
      ? await client.query('role_assignments', { 'user.id': user.id, 'scope.project.id': project.id })
      : [];
  const formerUser =
    status?.serviceUser && status.serviceUser !== spec.serviceUser
      ? await inDefault('users', status.serviceUser)
      : undefined;
  const known = await client.list('roles', {});
  const roles = ROLES.map((name) => {
    const role = known.find((candidate) => candidate.name === name);
    return {
      name,
      role,
      isAssigned: assignments.some(
        (assignment) => isRecord(assignment.role) && assignment.role.id === role?.id,
      ),
    };
  });

  // Setting a password revokes the user's tokens, so it is tried first, once for each version of the Secret.
  const version = user && password !== undefined ? `${user.id}/${secretVersion}` : undefined;
  const matches =
    version !== undefined &&
    (version === status?.passwordVersion || (await client.accepts(user?.id ?? '', password ?? '')));
  return {
    service,
    copies,
    project,
    user,
    formerUser,
    roles,
    passwordVersion: matches ? version : undefined,
  };
}
