import { isNamespaceName } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import { invalidSpec, overwriteProblems, sharedSpecProblems } from '@plinth/openstack';
import { keyCountProblems } from '../keys/schedule';
import type { Inputs } from './gather';
import { NAMES } from './profile';

/** What is wrong with the spec. It repeats the CRD's rules, as an object may be older than they are. `generated` are file names. */
export function specProblems({ api, subject, exposures }: Inputs, generated: readonly string[]): Outcome[] {
  const { secret, externalDatabase } = api.spec;
  return [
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
    ...overwriteProblems(subject, ['fernet-keys', 'credential-keys', ...generated]),
    ...keyCountProblems(api),
  ];
}

/** Keys that exist go on rotating unless the fields that say how are at fault. New ones need a valid spec. */
export function mayKeepKeys({ api, keys }: Inputs, isSpecValid: boolean): boolean {
  const holdsPasswords = [api.spec.secret, api.spec.externalDatabase?.secret].includes(NAMES.keys);
  return keys.secret ? !holdsPasswords && keyCountProblems(api).length === 0 : isSpecValid;
}
