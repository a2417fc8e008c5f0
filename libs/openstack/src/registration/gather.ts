import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import type { ServiceUserSpec } from '@plinth/api-openstack';
import { beside, type Reader } from '@plinth/runtime';
import { all } from '../all';
import { servingAmong } from '../service/serving';
import type { Subject } from '../service/subject';
import { type CredentialInputs, gatherCredential } from './credential-gather';

/** A service's entry in Keystone's catalog, and the user that it validates tokens as. */
export interface Registration {
  readonly serviceType: string;
  readonly spec: ServiceUserSpec & { readonly auth?: { readonly applicationCredential?: string } };
}

export interface CatalogInputs extends Registration {
  readonly keystone: KeystoneApi | undefined;
  readonly credential: CredentialInputs;
  readonly entry: KeystoneService | undefined;
  readonly endpoints: KeystoneEndpoint | undefined;
}

export async function gatherCatalog(
  { profile, owner }: Subject,
  registration: Registration,
  read: Reader,
): Promise<CatalogInputs> {
  const found = await all({
    keystone: read.list(KeystoneApi, { namespace: owner.metadata.namespace }).then(servingAmong),
    credential: gatherCredential(owner, registration.spec.auth, read),
    entry: read.get(KeystoneService, beside(owner, profile.name)),
    endpoints: read.get(KeystoneEndpoint, beside(owner, profile.name)),
  });
  return { ...registration, ...found };
}
