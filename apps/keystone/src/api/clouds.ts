import { ConfigMap, escapeForYaml, Secret, secretData } from '@plinth/api-kubernetes';
import { ownedMetadata, ownerLabelsOf, PATHS } from '@plinth/openstack';
import { combine, ensure, type Work } from '@plinth/runtime';
import { stringify } from 'yaml';
import type { Inputs } from './inputs';
import { adminOf, NAMES } from './profile';

// Every string is quoted, since Python's YAML reads some bare words as other things.
const QUOTED = {
  version: '1.1',
  defaultStringType: 'QUOTE_DOUBLE',
  defaultKeyType: 'PLAIN',
  doubleQuotedAsJSON: true,
  lineWidth: 0,
} as const;

const yamlFor = (clouds: object) => escapeForYaml(stringify({ clouds }, QUOTED));

const shellQuoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** The administrator's `clouds.yaml`, `secure.yaml` and `cloudrc`. */
export function planClouds(
  { api, subject, clouds, cloudsSecret }: Inputs,
  url: string,
  password: string,
): Work {
  const { user, project, region } = adminOf(api);
  const auth = {
    auth_url: url,
    project_name: project,
    username: user,
    user_domain_name: 'Default',
    project_domain_name: 'Default',
  };
  const cacert = url.startsWith('https:') && api.spec.tls?.caBundleSecretName ? PATHS.caBundle : undefined;
  const exports = Object.entries({ ...auth, password, ...(cacert && { cacert }) }).map(
    ([name, value]) => `export OS_${name.toUpperCase()}=${shellQuoted(value)}\n`,
  );
  // Other services want a project's token, and Keystone keeps some of its own API for one of the whole system.
  const system = { auth_url: url, username: user, user_domain_name: 'Default', system_scope: 'all' };
  const cloud = (login: object) => ({ region_name: region, auth: login, cacert });
  const metadata = (name: string) => ownedMetadata(subject, name, ownerLabelsOf(subject));
  const open = {
    OS_CLOUD: 'default',
    'clouds.yaml': yamlFor({ default: cloud(auth), system: cloud(system) }),
  };
  const secret = secretData({
    'secure.yaml': yamlFor({ default: { auth: { password } }, system: { auth: { password } } }),
    cloudrc: exports.join(''),
  });
  return combine(
    ensure(subject.owner, Secret, { metadata: metadata(NAMES.cloudsSecret), data: secret }, cloudsSecret),
    ensure(subject.owner, ConfigMap, { metadata: metadata(NAMES.clouds), data: open }, clouds),
  );
}
