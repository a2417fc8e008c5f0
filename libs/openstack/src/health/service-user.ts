import { secretValue } from '@plinth/api-kubernetes';
import { isReady } from '@plinth/conditions';
import type { Urls } from '../exposure';
import { passwordVersionOf } from '../passwords';
import type { CatalogInputs } from '../registration/gather';
import type { ServiceInputs } from '../service/inputs';
import type { Check, Skipped } from './check';
import { servingCheck, type Workload } from './serving';

/** A service in the catalog is asked with a token of its own user, once its KeystoneService has set that password. */
export function serviceUserCheck(
  inputs: ServiceInputs,
  { spec, keystone, entry }: CatalogInputs,
  urls: Urls,
  workload: Workload,
): Check | Skipped {
  const { api, subject, secret } = inputs;
  const passwordKey = spec.passwordSelectors.service;
  const password = secretValue(secret, passwordKey);
  const url = keystone?.status?.apiEndpoints?.internal ?? '';
  const accepted = entry?.status?.passwordVersion;
  const isOurs =
    entry?.spec.serviceUser === spec.serviceUser &&
    entry.spec.secret === api.spec.secret &&
    entry.spec.passwordSelector === passwordKey &&
    entry.metadata.generation === (entry.status?.observedGeneration ?? entry.metadata.generation);
  // keystone-operator does not say which password it has set. A rollout gives it time.
  const isSet = accepted
    ? accepted.endsWith(`/${passwordVersionOf(secret, passwordKey)}`)
    : entry !== undefined && isReady(entry) && workload.revision !== undefined;
  const account =
    password && isOurs && isSet
      ? {
          url,
          user: spec.serviceUser,
          password,
          passwordKey,
          project: 'service',
          then: urls.internal.replace(/\/+$/, '') + (subject.profile.checkPath ?? ''),
          // It changes when a password that someone has changed is set again.
          version: entry.metadata.resourceVersion,
        }
      : undefined;
  return servingCheck(inputs, [url, urls.internal], account, workload);
}
