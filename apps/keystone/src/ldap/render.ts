import type { LdapDomain } from '@plinth/api-keystone';
import { Secret, secretValue, sortedEntries } from '@plinth/api-kubernetes';
import { type Outcome, problemsIn } from '@plinth/conditions';
import {
  absent,
  CA_BUNDLE_KEY,
  type Files,
  invalidSpec,
  NOT_IN_OSLO_VALUE,
  PATHS,
  pemProblem,
  portsOf,
  readValue,
  type Sections,
  toOsloConfig,
} from '@plinth/openstack';
import type { Inputs } from '../api/inputs';
import { extraMounts } from '../api/pods';

const FOLDER = '/etc/keystone/domains';

/** The LDAP library has one set of CAs for a whole process, so all domains share a file. */
const CA_FILE = 'ca.crt';

/** These have fields, or belong in the Secret. */
const RESERVED = ['url', 'user', 'password', 'user_tree_dn', 'group_tree_dn'];

/** A worker has one thread, so a directory that is silent must not keep it. */
const TIMEOUT_SECONDS = 5;

/** The files hold once there are no problems. */
export interface Domains {
  readonly sections: Sections;
  readonly files: Files;
  readonly secrets: readonly string[];
  readonly ports: readonly number[];
  readonly specProblems: readonly Outcome[];
  readonly inputProblems: readonly Outcome[];
}

function specProblemsOf(domain: LdapDomain, index: number, all: readonly LdapDomain[]): Outcome[] {
  const { name, bindDN, secret, url, userTreeDN, groupTreeDN, options } = domain;
  const refuse = (path: string, fault: string, remedy?: string) =>
    invalidSpec(`spec.ldapDomains[${index}].${path}`, `spec.ldapDomains[${index}].${path} ${fault}`, remedy);
  const isSame = (other: string) => other.toLowerCase() === name.toLowerCase();
  const given = sortedEntries(options);
  const values = [
    ...Object.entries({ bindDN, url, userTreeDN, groupTreeDN }),
    ...given.map(([option, value]) => [`options[${option}]`, value] as const),
  ];
  const schemes = new Set(url.split(',').map((each) => each.split(':')[0]));
  return [
    ...(isSame('default') ? [refuse('name', 'is the default domain, which holds the administrator')] : []),
    ...(all.slice(0, index).some((other) => isSame(other.name)) ? [refuse('name', `repeats ${name}`)] : []),
    ...(bindDN && !secret
      ? [refuse('secret', 'is not set', 'name a Secret with the password of bindDN')]
      : []),
    ...(schemes.size > 1 ? [refuse('url', 'mixes ldap and ldaps')] : []),
    ...given
      .filter(([option]) => RESERVED.includes(option) || !/^\w+$/.test(option))
      .map(([option]) =>
        refuse(`options[${option}]`, 'cannot be set there', 'use the fields beside it, and the Secret'),
      ),
    ...values
      .filter(([, value = '']) => NOT_IN_OSLO_VALUE.test(value))
      .map(([path]) => refuse(path, 'has a line break or \\$, which oslo.config cannot carry')),
  ];
}

function loginOf({ ldapSecrets }: Inputs, { bindDN, secret: name = '' }: LdapDomain) {
  const secret = ldapSecrets.find((found) => found.name === name)?.secret;
  const password =
    bindDN && name ? readValue(name, secret, 'password', 'configuration') : { value: undefined };
  const ca = secretValue(secret, CA_FILE);
  const problems = [
    ...problemsIn(password),
    ...(name && !secret && !bindDN ? [absent(Secret, name, `create it with the key ${CA_FILE}`)] : []),
    ...(ca === undefined ? [] : [pemProblem(name, secret, [CA_FILE]) ?? []].flat()),
  ];
  return { password: password.value, ca, problems };
}

/** The files that decide how a domain's directory is reached. */
export const pathsOf = (name: string): [string, string] => [
  `domains/keystone.${name}.conf`,
  `domains/${CA_FILE}`,
];

type Login = ReturnType<typeof loginOf>;

/** The domains' own CAs and, if another speaks TLS without one, what that would trust. Empty if none has its own. */
function authoritiesOf(
  { tls, publicRoots }: Inputs,
  domains: readonly { domain: LdapDomain; login: Login }[],
): string {
  const own = domains.flatMap(({ login }) => login.ca ?? []);
  const needsUsual = domains.some(
    ({ domain, login }) => !login.ca && (domain.url.startsWith('ldaps:') || domain.options?.use_tls),
  );
  const bundle = tls.flatMap(({ secret }) => secretValue(secret, CA_BUNDLE_KEY) ?? []);
  const usual = bundle.length > 0 ? bundle : publicRoots;
  return [...own, ...(own.length > 0 && needsUsual ? usual : [])].join('\n');
}

function configOf(
  { api }: Inputs,
  domain: LdapDomain,
  { password, ca }: Login,
  hasAuthorities: boolean,
): string {
  const { url, bindDN, userTreeDN, groupTreeDN, options } = domain;
  const bundle = api.spec.tls?.caBundleSecretName ? PATHS.caBundle : undefined;
  const file = hasAuthorities ? `${FOLDER}/${CA_FILE}` : bundle;
  const ldap = {
    url,
    user: bindDN || undefined,
    password,
    user_tree_dn: userTreeDN,
    group_tree_dn: groupTreeDN || userTreeDN,
    connection_timeout: TIMEOUT_SECONDS,
    pool_connection_timeout: TIMEOUT_SECONDS,
    use_tls: ca && url.startsWith('ldap:') ? true : undefined,
    tls_cacertfile: file,
    tls_cacertdir: file ? undefined : '/etc/ssl/certs',
    ...options,
  };
  return toOsloConfig({ identity: { driver: 'ldap' }, ldap });
}

/** A file for each of `spec.ldapDomains`. */
export function renderDomains(inputs: Inputs): Domains {
  const declared = inputs.api.spec.ldapDomains ?? [];
  const domains = declared.map((domain) => ({ domain, login: loginOf(inputs, domain) }));
  const isHidden = extraMounts(inputs.api).some(({ mounts }) =>
    mounts.some(({ mountPath }) => mountPath.replace(/\/+$/, '') === FOLDER),
  );
  const specProblems = [
    ...declared.flatMap(specProblemsOf),
    ...(isHidden && declared.length > 0
      ? [
          invalidSpec(
            'spec.extraMounts',
            `spec.extraMounts hides ${FOLDER}`,
            'move those domains to spec.ldapDomains',
          ),
        ]
      : []),
  ];
  const isWanted = declared.length > 0 && specProblems.length === 0;
  const authorities = authoritiesOf(inputs, domains);
  const files = isWanted && {
    ...Object.fromEntries(
      domains.map(({ domain, login }) => [
        pathsOf(domain.name)[0],
        configOf(inputs, domain, login, authorities !== ''),
      ]),
    ),
    ...(authorities && { [`domains/${CA_FILE}`]: authorities }),
    'domains/declared.json': JSON.stringify(declared.map(({ name }) => name)),
  };
  return {
    sections: isWanted
      ? { identity: { domain_specific_drivers_enabled: true, domain_config_dir: FOLDER } }
      : {},
    files: files || {},
    secrets: domains.flatMap(({ login }) => login.password ?? []),
    ports: portsOf(...declared.flatMap(({ url }) => url.split(','))),
    specProblems,
    inputProblems: domains.flatMap(({ login }) => login.problems),
  };
}
