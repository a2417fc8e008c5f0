import type { KeystoneApi } from '@plinth/api-keystone';
import { isNamespaceName, nameOf } from '@plinth/api-kubernetes';
import { ENDPOINTS } from '@plinth/api-openstack';
import { type Outcome, stalled } from '@plinth/conditions';
import { overwriteProblems } from '@plinth/openstack';
import { keyCountProblems } from '../keys/schedule';
import type { Inputs } from './gather';
import { NAMES, servingApi } from './profile';

const invalid = (message: string) => stalled('InvalidSpec', message);

/** Why this is not the KeystoneAPI that serves its namespace, if so. */
export function rivalry({ api, apis }: Inputs): Outcome | undefined {
  const serving = servingApi(apis);
  if (!serving || serving.metadata.name === api.metadata.name) return undefined;
  return stalled('Duplicate', `${nameOf(serving)} already serves this namespace; delete one of the two`);
}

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
  const { secret, override, externalDatabase, databaseInstance } = api.spec;
  const overrides = Object.entries(override?.service ?? {});
  return [
    ...unsupported(api).map((field) => stalled('Unsupported', `spec.${field} is not supported; remove it`)),
    ...(externalDatabase || databaseInstance
      ? []
      : [invalid('set spec.databaseInstance or spec.externalDatabase')]),
    ...[secret, externalDatabase?.secret]
      .filter((name) => name === NAMES.keys)
      .map((name) => invalid(`Secret ${name} is where the keys go; keep passwords in another`)),
    ...exposures
      .filter(({ name }) => !isNamespaceName(name) || /^\d/.test(name))
      .map(({ name }) =>
        invalid(
          `metadata.name cannot start the name of the Service ${name}; use a shorter one, without dots`,
        ),
      ),
    ...overrides
      .filter(([key]) => !ENDPOINTS.some((endpoint) => endpoint === key))
      .map(([key]) =>
        invalid(`spec.override.service has the key ${key}; the only keys are public and internal`),
      ),
    ...overrides
      .filter(
        ([, { endpointURL }]) =>
          endpointURL && !(/^https?:\/\/\S+$/.test(endpointURL) && URL.canParse(endpointURL)),
      )
      .map(([key]) => invalid(`spec.override.service.${key}.endpointURL is not an http or https URL`)),
    ...overwriteProblems(subject, ['fernet-keys', 'credential-keys']),
    ...keyCountProblems(api),
  ];
}
