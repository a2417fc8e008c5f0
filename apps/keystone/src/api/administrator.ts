import { annotationOf, type ConfigMap, own } from '@plinth/api-kubernetes';
import { done, type Outcome, stalled } from '@plinth/conditions';
import { type Check, recordIn, servingCheck, type Skipped, type Workload } from '@plinth/openstack';
import { parseDocument } from '@plinth/yaml';
import { ADOPT_USER, isSameName } from '../catalog/ownership';
import type { Inputs } from './inputs';
import { adminOf } from './profile';

/** The client's file is written after each bootstrap, and backups hold it. */
function bootstrappedUser(clouds: ConfigMap | undefined): unknown {
  const text = own(clouds?.data, 'clouds.yaml') ?? '';
  return parseDocument(text, { maxLength: 64 * 1024 }).getIn(['clouds', 'default', 'auth', 'username']);
}

/** Bootstrap resets the password of any user who has the name, and makes that user an administrator. */
export function checkAdministrator({
  api,
  clouds,
  release,
}: Pick<Inputs, 'api' | 'clouds' | 'release'>): Outcome {
  const { user } = adminOf(api);
  const before = recordIn(release.record).current && bootstrappedUser(clouds);
  if (typeof before !== 'string' || isSameName(before, user) || annotationOf(api, ADOPT_USER) === user)
    return done;
  return stalled(
    'AdministratorChanged',
    `spec.adminUser is ${user}, but the administrator is ${before}, and any user called ${user} would get the administrator's password and roles`,
    { remedy: `correct it, or annotate this object with ${ADOPT_USER}=${user}`, field: 'spec.adminUser' },
  );
}

/** A login as the administrator. `password` is empty until Keystone is known to have it. */
export function administratorCheck(
  inputs: Inputs,
  login: { url: string; password: string; version?: string },
  workload?: Workload,
): Check | Skipped {
  const { user, passwordKey } = adminOf(inputs.api);
  return servingCheck(
    inputs,
    [login.url],
    login.password ? { ...login, user, passwordKey } : undefined,
    workload,
  );
}
