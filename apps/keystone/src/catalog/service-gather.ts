import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { annotationOf, byAge, isTerminating, nameOf, Secret } from '@plinth/api-kubernetes';
import { type Outcome, type Result, stalled } from '@plinth/conditions';
import type { Entity, IdentityClient } from '@plinth/keystone-client';
import { invalidSpec, passwordVersionOf, readValue } from '@plinth/openstack';
import type { Reader, Sources } from '@plinth/runtime';
import { adminOf } from '../api/profile';
import { type CatalogOptions, connect, type Link } from './connect';
import { listEndpoints } from './endpoint-lists';
import type { Logins } from './logins';
import { isMarkedFor, isSameName } from './ownership';
import { type FoundUser, lookUpAdministrator, lookUpUser, REMOVE_USERS } from './user-gather';

export interface FoundEntry {
  readonly entry: Entity | undefined;
  /** The entry's endpoints, in all regions. */
  readonly endpoints: readonly Entity[];
  /** It has so many regions that Keystone does not list them all. */
  readonly hasMoreEndpoints: boolean;
  /** Entries of ours like the recorded one, without endpoints. Keystone stores a registration twice if it is sent twice. */
  readonly copies: readonly Entity[];
}

export interface Inputs {
  readonly service: KeystoneService;
  /** The user's password, or why it must not be set. */
  readonly password: Result<string>;
  /** The refusal, if the spec names the administrator. */
  readonly administrator: Outcome | undefined;
  readonly adminUser: string | undefined;
  readonly region: string | undefined;
  /** The other Services that may share its entry or a user, and are not being deleted. */
  readonly others: readonly KeystoneService[];
  /** Another Service that has the entry of this name and type. */
  readonly rival: KeystoneService | undefined;
  /** The Endpoints of this Service. Read only during deletion. */
  readonly endpoints: readonly KeystoneEndpoint[];
  readonly link: Link<FoundEntry & FoundUser & { readonly admin: Entity | undefined }>;
  readonly now: Date;
}

async function passwordOf({ metadata: { namespace }, spec }: KeystoneService, read: Reader) {
  const secret = await read.get(Secret, { namespace, name: spec.secret });
  return {
    password: readValue(spec.secret, secret, spec.passwordSelector, 'environment'),
    secretVersion: passwordVersionOf(secret, spec.passwordSelector),
  };
}

/** Those for which `isEstablished` holds come first, and then the oldest. */
const firstOf = (
  services: readonly KeystoneService[],
  isEstablished: (service: KeystoneService) => boolean,
) => services.toSorted((a, b) => Number(isEstablished(b)) - Number(isEstablished(a)) || byAge(a, b))[0];

export async function gather(
  service: KeystoneService,
  { read, now }: Sources,
  options: CatalogOptions,
  logins: Logins,
): Promise<Inputs> {
  const { metadata, spec } = service;
  const { namespace, name } = metadata;
  const isNamesake = (other: KeystoneService) =>
    other.spec.serviceName === spec.serviceName && isSameName(other.spec.serviceType, spec.serviceType);
  const sharesUser = (other: KeystoneService) => isSameName(other.spec.serviceUser, spec.serviceUser);
  const mayRemove = isTerminating(service) || annotationOf(service, REMOVE_USERS) !== undefined;
  const related = await read.list(KeystoneService, {
    namespace,
    where: (other) => (mayRemove || isNamesake(other) || sharesUser(other)) && !isTerminating(other),
  });
  const endpoints = isTerminating(service) ? await read.list(KeystoneEndpoint, { namespace }) : [];
  const holder = firstOf(related.filter(isNamesake), ({ status }) => status?.serviceID !== undefined);

  // Of Services that share a user, the one that has had it sets the password.
  const first =
    firstOf(related.filter(sharesUser), ({ status }) => isSameName(status?.serviceUser, spec.serviceUser)) ??
    service;
  const { password: given, secretVersion } = await passwordOf(service, read);
  const { password: theirs } = await passwordOf(first, read);
  const conflict = stalled(
    'PasswordConflict',
    `${nameOf(first)} gives the user ${spec.serviceUser} another password`,
    { remedy: 'use the same one, or another user', field: 'spec.serviceUser' },
  );
  const password =
    given.problem || theirs.problem || theirs.value === given.value ? given : { problem: conflict };

  const link = await connect(service, read, options, async (client, api) => {
    const mayLogIn = password.value !== undefined && !isSameName(spec.serviceUser, adminOf(api).user);
    return {
      admin: await lookUpAdministrator(client, api, logins),
      ...(await lookUpEntry(client, service)),
      ...(await lookUpUser(
        client,
        service,
        mayLogIn ? { password: password.value, secretVersion } : undefined,
        {
          logins,
          now,
        },
      )),
    };
  });
  const admin = link.api && adminOf(link.api);
  return {
    service,
    password,
    administrator:
      link.api && isSameName(spec.serviceUser, admin?.user)
        ? invalidSpec(
            'spec.serviceUser',
            `spec.serviceUser is the administrator of ${nameOf(link.api)}`,
            'use another user',
          )
        : undefined,
    adminUser: admin?.user,
    region: admin?.region,
    others: related.filter((other) => other.metadata.name !== name),
    rival: holder?.metadata.name === name ? undefined : holder,
    endpoints,
    link,
    now,
  };
}

async function lookUpEntry(client: IdentityClient, service: KeystoneService): Promise<FoundEntry> {
  const { spec, status } = service;
  const endpointsOf = ({ id }: Entity) => listEndpoints(client, { service_id: id });
  // By id first, so that a renamed service is the same entry.
  const recorded = status?.serviceID ? await client.get('services', status.serviceID) : undefined;
  const { items: namesakes } = await client.listPart('services', {
    type: spec.serviceType,
    name: spec.serviceName,
  });
  const ours = namesakes.filter((namesake) => isMarkedFor(service, namesake));
  const entry = recorded ?? ours[0] ?? namesakes[0];
  const copies = [];
  for (const other of ours.filter(({ id }) => recorded && id !== recorded.id))
    if ((await endpointsOf(other)).items.length === 0) copies.push(other);
  const { items = [], isTruncated = false } = entry ? await endpointsOf(entry) : {};
  return { entry, endpoints: items, hasMoreEndpoints: isTruncated, copies };
}
