import { type ApplicationCredentialWithDefaults, KeystoneService } from '@plinth/api-keystone';
import { digest, isTerminating, Secret } from '@plinth/api-kubernetes';
import type { Result } from '@plinth/conditions';
import type { Entity, IdentityClient } from '@plinth/keystone-client';
import { readValue } from '@plinth/openstack';
import { beside, type Reader, type Sources } from '@plinth/runtime';
import { canBeLockedOut } from '../catalog/compliance';
import { type CatalogOptions, connect, type Link } from '../catalog/connect';
import { isSameName } from '../catalog/ownership';
import { inDefault, SERVICE_PROJECT } from '../catalog/user-gather';
import { findOutdatedNodeSet } from './node-sets';
import { rank, type Stored } from './rotation';
import { gatherSecrets, idIn, keyIn, nameIn, RANDOM_BYTES, secretNamesFor, termsOf } from './secrets';

/** Keystone's refusals of users' passwords, by `loginVersion`. */
export interface Refusals {
  get(version: string): string | undefined;
}

export interface Found {
  readonly user: Entity | undefined;
  readonly hasRoles: boolean;
  /** The current credential first, and then the previous one. */
  readonly stored: readonly Stored[];
  /** What Keystone has under the pending Secret's name. */
  readonly issued: Entity | undefined;
  /** Why the current credential does not log in. */
  readonly credentialRefusal: string | undefined;
  /** Names everything that the user's login rests on. */
  readonly loginVersion: string;
  /** Why that login failed, if trying it again could lock the user out. */
  readonly passwordRefusal: string | undefined;
}

export interface Inputs {
  readonly credential: ApplicationCredentialWithDefaults;
  readonly secrets: readonly Secret[];
  readonly pending: Secret | undefined;
  readonly isPendingNameTaken: boolean;
  /** The name for the Secret of the credential that was just issued. */
  readonly freeName: string | undefined;
  readonly password: Result<string>;
  /** The KeystoneServices that keep the user. */
  readonly services: readonly KeystoneService[];
  readonly outdatedNodeSet: string | undefined;
  readonly link: Link<Found>;
  readonly random: Uint8Array;
  readonly now: Date;
}

export const pathOf = (userId: string): string => `users/${userId}/application_credentials`;

async function lookUpUser(client: IdentityClient, name: string) {
  const user = name.trim() ? await inDefault(client, 'users', name) : undefined;
  const project = user && (await inDefault(client, 'projects', SERVICE_PROJECT));
  const assignments = project
    ? await client.query('role_assignments', {
        'user.id': user.id,
        'scope.project.id': project.id,
        effective: '',
      })
    : [];
  return { user, hasRoles: assignments.length > 0 };
}

async function findFreeName(credential: ApplicationCredentialWithDefaults, id: string, read: Reader) {
  const [short, long] = secretNamesFor(credential, id);
  return (await read.get(Secret, beside(credential, short))) ? long : short;
}

export async function gather(
  credential: ApplicationCredentialWithDefaults,
  { read, now, randomBytes }: Sources,
  options: CatalogOptions,
  refusals: Refusals,
): Promise<Inputs> {
  const { metadata, spec } = credential;
  const own = await gatherSecrets(credential, read);
  const { secrets, pending } = own;
  const passwords = await read.get(Secret, beside(credential, spec.secret));
  const services = await read.list(KeystoneService, {
    namespace: metadata.namespace,
    where: (service) => isSameName(service.spec.serviceUser, spec.userName) && !isTerminating(service),
  });

  const link = await connect(credential, read, options, async (client): Promise<Found> => {
    const { user, hasRoles } = await lookUpUser(client, spec.userName);
    const all: Stored[] = [];
    for (const secret of secrets) {
      const userId = termsOf(secret).userId ?? user?.id;
      const entity = userId ? await client.get(pathOf(userId), idIn(secret)) : undefined;
      all.push({ secret, entity, userId: typeof entity?.user_id === 'string' ? entity.user_id : userId });
    }
    const issuer = pending && termsOf(pending).userId;
    const [issued] = issuer ? await client.list(pathOf(issuer), { name: nameIn(pending) }) : [];
    const stored = rank(credential, all, issued?.id);
    const [current] = stored;
    const { uid, resourceVersion } = passwords?.metadata ?? {};
    const loginVersion = digest([user?.id, uid, resourceVersion, spec.passwordSelector]);
    return {
      user,
      hasRoles,
      stored,
      issued,
      credentialRefusal:
        current?.entity && !isTerminating(credential)
          ? await client.credentialRefusal(current.entity.id, keyIn(current.secret))
          : undefined,
      loginVersion,
      passwordRefusal: user && canBeLockedOut(user) ? refusals.get(loginVersion) : undefined,
    };
  });
  const issued = link.catalog?.found.issued;
  const mayRevoke = isTerminating(credential) || secrets.length > 2 || secrets.some(isTerminating);
  return {
    credential,
    ...own,
    freeName: issued && (await findFreeName(credential, issued.id, read)),
    password: readValue(spec.secret, passwords, spec.passwordSelector, 'environment'),
    services,
    outdatedNodeSet: mayRevoke ? await findOutdatedNodeSet(credential, read) : undefined,
    link,
    random: randomBytes(RANDOM_BYTES),
    now,
  };
}
