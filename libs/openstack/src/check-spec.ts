import { byAge, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { ENDPOINTS } from '@plinth/api-openstack';
import { type Outcome, stalled } from '@plinth/conditions';
import type { Owner, Subject } from './service';

export const invalidSpec = (message: string): Outcome => stalled('InvalidSpec', message);

/** The one that serves the namespace: the one that already does, since ages have whole seconds, and else the oldest. */
export const servingAmong = <T extends Owner>(apis: readonly T[]): T | undefined =>
  apis.toSorted(
    (a, b) => Number(b.status?.hash !== undefined) - Number(a.status?.hash !== undefined) || byAge(a, b),
  )[0];

/** Why `object` does not serve its namespace, if it does not. */
export function rivalry(object: KubeObject, serving: KubeObject | undefined): Outcome | undefined {
  if (!serving || serving.metadata.name === object.metadata.name) return undefined;
  return stalled('Duplicate', `${nameOf(serving)} already serves this namespace; delete one of the two`);
}

/** What is wrong with the shared fields. It repeats the CRD's rules, as the CRD may be another operator's. */
export function sharedSpecProblems(subject: Subject): Outcome[] {
  const { externalDatabase, databaseInstance } = subject.owner.spec;
  const hasDatabase = externalDatabase || databaseInstance;
  return [
    ...(hasDatabase ? [] : [invalidSpec('set spec.databaseInstance or spec.externalDatabase')]),
    ...overrideProblems(subject),
  ];
}

export function overrideProblems({ owner }: Subject): Outcome[] {
  const overrides = Object.entries(owner.spec.override?.service ?? {});
  return [
    ...overrides
      .filter(([key]) => !ENDPOINTS.some((endpoint) => endpoint === key))
      .map(([key]) => `spec.override.service has the key ${key}; the only keys are public and internal`),
    ...overrides
      .filter(
        ([, { endpointURL }]) =>
          endpointURL && !(/^https?:\/\/\S+$/.test(endpointURL) && URL.canParse(endpointURL)),
      )
      .map(([key]) => `spec.override.service.${key}.endpointURL is not an http or https URL`),
  ].map(invalidSpec);
}
