import { isTerminating, nameOf } from '@plinth/api-kubernetes';
import { done, type Outcome, summarize, waiting } from '@plinth/conditions';
import { isOutcome, missing, PATHS, readValue, type Sections, textOf, whyNotReady } from '@plinth/openstack';
import type { Inputs } from './gather';
import { userOf } from './profile';

export interface Login {
  readonly options: Sections[string];
  /** The secret values among them. */
  readonly secrets: readonly string[];
  readonly outcome: Outcome;
}

/** How Placement logs in to Keystone. The password is needed either way: the KeystoneService keeps the user. */
export function loginOf({ api, secret, credential }: Inputs): Login {
  const user = userOf(api);
  const credentialName = api.spec.auth?.applicationCredentialSecret;
  const password = readValue(
    api.spec.secret,
    secret,
    user.passwordKey,
    credentialName ? 'environment' : 'configuration',
  );
  if (!credentialName) {
    return {
      options: {
        auth_type: 'password',
        username: user.name,
        password: textOf(password),
        project_name: 'service',
        user_domain_name: 'Default',
        project_domain_name: 'Default',
      },
      secrets: [textOf(password)],
      outcome: isOutcome(password) ? password : done,
    };
  }
  const part = (key: string) => readValue(credentialName, credential, key, 'configuration');
  const id = part('AC_ID');
  const key = part('AC_SECRET');
  return {
    options: {
      auth_type: 'v3applicationcredential',
      application_credential_id: textOf(id),
      application_credential_secret: textOf(key),
    },
    secrets: [textOf(key)],
    outcome: summarize([password, id, key].filter(isOutcome)),
  };
}

/** Whether Keystone has said where it is. */
export function checkKeystone({ keystone }: Inputs): Outcome {
  if (!keystone || isTerminating(keystone))
    return missing('there is no KeystoneAPI in this namespace; create one');
  const urls = keystone.status?.apiEndpoints;
  if (urls?.public && urls.internal) return done;
  return waiting(
    'Requested',
    `${nameOf(keystone)} has no endpoints yet: ${whyNotReady(keystone) ?? 'its status lacks them'}`,
  );
}

/** The section `keystone_authtoken`. */
export const authtokenOptions = ({ api, keystone }: Inputs, login: Login): Sections[string] => ({
  www_authenticate_uri: keystone?.status?.apiEndpoints?.public,
  auth_url: keystone?.status?.apiEndpoints?.internal,
  interface: 'internal',
  region_name: keystone?.status?.region || undefined,
  // Keystone's middleware refuses a credential with access rules unless it knows which service it guards.
  service_type: 'placement',
  // Only Red Hat's images look there by themselves.
  cafile: api.spec.tls?.caBundleSecretName ? PATHS.caBundle : undefined,
  ...login.options,
});
