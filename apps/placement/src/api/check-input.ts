import { isNamespaceName } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import { invalidSpec, NOT_IN_OSLO_VALUE, releaseJobNames, sharedSpecProblems } from '@plinth/openstack';
import type { Inputs } from './gather';
import { userOf } from './profile';

/** What is wrong with the spec. It repeats the CRD's rules, as the CRD may be the original's. */
export function specProblems({ api, subject, names }: Inputs): Outcome[] {
  const { defaultConfigOverwrite = {}, override } = api.spec;
  const problems = [
    ...Object.keys(defaultConfigOverwrite)
      .filter((file) => file !== 'policy.yaml')
      .map(
        (file) =>
          `spec.defaultConfigOverwrite has the key ${file}. Only the following keys are valid: policy.yaml`,
      ),
    ...Object.entries(override?.probes ?? {})
      .filter(([, probe]) => probe.type === 'Exec' && !probe.command?.length)
      .map(([name]) => `spec.override.probes.${name} has the type Exec, and needs a command`),
    ...[names.dbSync, ...releaseJobNames(subject, names.deployment)]
      .filter((job) => !isNamespaceName(job))
      .slice(0, 1)
      .map((job) => `metadata.name cannot start the name of the Job ${job}; use a shorter one, without dots`),
    ...(NOT_IN_OSLO_VALUE.test(userOf(api).name)
      ? ['spec.serviceUser has a line break or \\$, which oslo.config cannot carry']
      : []),
  ];
  return [...sharedSpecProblems(subject), ...problems.map(invalidSpec)];
}
