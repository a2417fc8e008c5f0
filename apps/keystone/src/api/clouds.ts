import { ConfigMap, escapeForYaml, Secret, secretData } from '@plinth/api-kubernetes';
import { combine, ensure, ownedMetadata, ownerLabelsOf, PATHS, type Work } from '@plinth/openstack';
import type { Inputs } from './gather';
import { adminOf, NAMES } from './profile';

/** The keys are our own words. */
interface Settings {
  readonly [key: string]: string | Settings | undefined;
}

/** Values are JSON strings, which YAML takes as they are. The yaml package would be a fifth of each pass. */
const linesOf = (settings: Settings, indent = ''): string[] =>
  Object.entries(settings).flatMap(([key, value]) => {
    if (typeof value === 'string') return `${indent}${key}: ${JSON.stringify(value)}\n`;
    return value ? [`${indent}${key}:\n`, ...linesOf(value, `${indent}  `)] : [];
  });

const toYaml = (cloud: Settings) => escapeForYaml(linesOf({ clouds: { default: cloud } }).join(''));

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
  const metadata = (name: string) => ownedMetadata(subject, name, ownerLabelsOf(subject));
  const open = { OS_CLOUD: 'default', 'clouds.yaml': toYaml({ region_name: region, auth, cacert }) };
  const secret = secretData({ 'secure.yaml': toYaml({ auth: { password } }), cloudrc: exports.join('') });
  return combine(
    ensure(subject, Secret, { metadata: metadata(NAMES.cloudsSecret), data: secret }, cloudsSecret),
    ensure(subject, ConfigMap, { metadata: metadata(NAMES.clouds), data: open }, clouds),
  );
}
