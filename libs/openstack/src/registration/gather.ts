import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { Secret } from '@plinth/api-kubernetes';
import type { ServiceUserSpec } from '@plinth/api-openstack';
import { beside, type Reader } from '@plinth/runtime';
import { all } from '../all';
import { servingAmong } from '../service/serving';
import type { Subject } from '../service/subject';

/** A service's entry in Keystone's catalog, and the user that it validates tokens as. */
export interface Registration {
  readonly serviceType: string;
  readonly spec: ServiceUserSpec;
}

export interface CatalogInputs extends Registration {
  readonly keystone: KeystoneApi | undefined;
  /** The Secret of the application credential. */
  readonly credential: Secret | undefined;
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
    credential: read.get(Secret, beside(owner, registration.spec.auth?.applicationCredentialSecret)),
    entry: read.get(KeystoneService, beside(owner, profile.name)),
    endpoints: read.get(KeystoneEndpoint, beside(owner, profile.name)),
  });
  return { ...registration, ...found };
}
