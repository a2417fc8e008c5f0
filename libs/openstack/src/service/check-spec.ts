import { isNamespaceName } from '@plinth/api-kubernetes';
import { ENDPOINTS } from '@plinth/api-openstack';
import type { Outcome } from '@plinth/conditions';
import { invalidSpec } from '../outcomes';
import { releaseJobNames } from '../release/gather';
import type { ServiceInputs } from './inputs';
import type { Subject } from './subject';

/** What is wrong with the shared fields. It repeats the CRD's rules, as the CRD may be another operator's. */
export function sharedSpecProblems(inputs: ServiceInputs): Outcome[] {
  const { externalDatabase, databaseInstance } = inputs.api.spec;
  const withoutDatabase = invalidSpec(
    'spec.databaseInstance',
    'set spec.databaseInstance or spec.externalDatabase',
  );
  return [
    ...(externalDatabase || databaseInstance ? [] : [withoutDatabase]),
    ...overrideProblems(inputs.subject),
    ...nameProblems(inputs),
  ];
}

function nameProblems({ subject, names, exposures }: ServiceInputs): Outcome[] {
  const job = [names.dbSync, ...releaseJobNames(subject, names.deployment)].find(
    (name) => !isNamespaceName(name),
  );
  const services = exposures
    .map(({ name }) => name)
    .filter((name) => !isNamespaceName(name) || /^\d/.test(name));
  return [...(job === undefined ? [] : [`Job ${job}`]), ...services.map((name) => `Service ${name}`)].map(
    (child) =>
      invalidSpec(
        'metadata.name',
        `metadata.name cannot start the name of the ${child}`,
        'use a shorter one, without dots',
      ),
  );
}

const isHttpUrl = (text: string) => /^https?:\/\/\S+$/.test(text) && URL.canParse(text);

export const overrideProblems = ({ owner }: Subject): Outcome[] =>
  Object.entries(owner.spec.override?.service ?? {}).flatMap(([key, { endpointURL }]) => {
    const field = `spec.override.service.${key}`;
    if (!ENDPOINTS.some((endpoint) => endpoint === key))
      return invalidSpec(
        field,
        `spec.override.service has the key ${key}`,
        'the only keys are public and internal',
      );
    return endpointURL && !isHttpUrl(endpointURL)
      ? invalidSpec(`${field}.endpointURL`, `${field}.endpointURL is not an http or https URL`)
      : [];
  });
