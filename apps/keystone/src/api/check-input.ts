import type { KeystoneApi } from '@plinth/api-keystone';
import { isNamespaceName } from '@plinth/api-kubernetes';
import { type Outcome, stalled } from '@plinth/conditions';
import { invalidSpec, overwriteProblems, sharedSpecProblems } from '@plinth/openstack';
import { keyCountProblems } from '../keys/schedule';
import type { Inputs } from './gather';
import { NAMES } from './profile';

function unsupported({ spec }: KeystoneApi): string[] {
  const fields = {
    externalKeystoneAPI: spec.externalKeystoneAPI,
    'httpdCustomization.customConfigSecret': spec.httpdCustomization?.customConfigSecret,
    federatedRealmConfig: spec.federatedRealmConfig,
    notificationsBus: spec.notificationsBus,
    rabbitMqClusterName: spec.rabbitMqClusterName,
  };
  return Object.entries(fields).flatMap(([field, value]) => (value ? [field] : []));
}

/** What is wrong with the spec. It repeats the CRD's rules, as an object may be older than they are. */
export function specProblems({ api, subject, exposures }: Inputs): Outcome[] {
  const { secret, externalDatabase } = api.spec;
  return [
    ...unsupported(api).map((field) => stalled('Unsupported', `spec.${field} is not supported; remove it`)),
    ...sharedSpecProblems(subject),
    ...[secret, externalDatabase?.secret]
      .filter((name) => name === NAMES.keys)
      .map((name) => invalidSpec(`Secret ${name} is where the keys go; keep passwords in another`)),
    ...exposures
      .filter(({ name }) => !isNamespaceName(name) || /^\d/.test(name))
      .map(({ name }) =>
        invalidSpec(
          `metadata.name cannot start the name of the Service ${name}; use a shorter one, without dots`,
        ),
      ),
    ...overwriteProblems(subject, ['fernet-keys', 'credential-keys']),
    ...keyCountProblems(api),
  ];
}
