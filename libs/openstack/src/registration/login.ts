import { CREDENTIAL_KEYS } from '@plinth/api-keystone';
import { isTerminating, nameOf } from '@plinth/api-kubernetes';
import type { ServiceUserSpec } from '@plinth/api-openstack';
import { awaiting, done, type Outcome, problemsIn, type Result, waiting } from '@plinth/conditions';
import { whyNotReady } from '../conditions';
import { NOT_IN_OSLO_VALUE, type Sections } from '../config/oslo';
import { invalidSpec, missing } from '../outcomes';
import { readValue } from '../passwords';
import type { ServiceInputs } from '../service/inputs';
import { PATHS } from '../workload/pod';
import type { CatalogInputs } from './gather';

/** How a service logs in to Keystone to validate tokens. The options hold once there are no problems. */
export interface Login {
  readonly sections: Sections;
  /** The secret values among the options. */
  readonly secrets: readonly string[];
  readonly specProblems: readonly Outcome[];
  readonly inputProblems: readonly Outcome[];
}

function readUser({ serviceUser }: ServiceUserSpec): Result<string> {
  if (!NOT_IN_OSLO_VALUE.test(serviceUser)) return { value: serviceUser };
  return {
    problem: invalidSpec(
      'spec.serviceUser',
      'spec.serviceUser has a line break or \\$, which oslo.config cannot carry',
    ),
  };
}

/** The password is needed with an application credential too, since the KeystoneService keeps the user. */
function credentials(
  { api, secret }: ServiceInputs,
  { spec, credential }: CatalogInputs,
  username: string | undefined,
) {
  const { name } = credential;
  const password = readValue(
    api.spec.secret,
    secret,
    spec.passwordSelectors.service,
    name ? 'environment' : 'configuration',
  );
  if (!name) {
    const options = {
      auth_type: 'password',
      username,
      password: password.value,
      project_name: 'service',
      user_domain_name: 'Default',
      project_domain_name: 'Default',
    };
    return { options, secret: password.value, problems: problemsIn(password) };
  }
  const id = readValue(name, credential.secret, CREDENTIAL_KEYS.id, 'configuration');
  const key = readValue(name, credential.secret, CREDENTIAL_KEYS.secret, 'configuration');
  const options = {
    auth_type: 'v3applicationcredential',
    application_credential_id: id.value,
    application_credential_secret: key.value,
  };
  return { options, secret: key.value, problems: problemsIn(password, id, key) };
}

export function planLogin(inputs: ServiceInputs, catalog: CatalogInputs): Login {
  const user = readUser(catalog.spec);
  const { options, secret, problems } = credentials(inputs, catalog, user.value);
  const { apiEndpoints, region } = catalog.keystone?.status ?? {};
  const authtoken = {
    www_authenticate_uri: apiEndpoints?.public,
    auth_url: apiEndpoints?.internal,
    interface: 'internal',
    region_name: region || undefined,
    // Keystone's middleware refuses a credential with access rules unless it knows which service it guards.
    service_type: catalog.serviceType,
    // Only Red Hat's images look there by themselves.
    cafile: inputs.api.spec.tls?.caBundleSecretName ? PATHS.caBundle : undefined,
    ...options,
  };
  return {
    sections: { keystone_authtoken: authtoken },
    secrets: secret === undefined ? [] : [secret],
    specProblems: problemsIn(user),
    inputProblems: problems,
  };
}

/** Whether Keystone has published its URLs. */
export function checkKeystone({ keystone }: CatalogInputs): Outcome {
  if (!keystone || isTerminating(keystone))
    return missing('there is no KeystoneAPI in this namespace', { remedy: 'create one' });
  const urls = keystone.status?.apiEndpoints;
  if (urls?.public && urls.internal) return done;
  const cause = `${nameOf(keystone)} has no endpoints yet: ${whyNotReady(keystone) ?? 'its status lacks them'}`;
  return waiting('WaitingForKeystone', cause, { awaited: awaiting(keystone) });
}
