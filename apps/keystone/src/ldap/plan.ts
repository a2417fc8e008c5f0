import type { LdapDomain } from '@plinth/api-keystone';
import { own, secretValue } from '@plinth/api-kubernetes';
import { done, failed, introducedBy, isTrue, type Outcome, stalled, summarize } from '@plinth/conditions';
import {
  ALLOW_NEW_SCHEMA,
  cancelJob,
  type Check,
  type Configuration,
  environment,
  type Files,
  type Findings,
  keyOf,
  OUTSIDE,
  planJob,
  podToAsk,
  type Prepared,
  type RecordedJob,
  saltOf,
  skip,
  type Skipped,
  textsIn,
  type Workload,
} from '@plinth/openstack';
import type { Step } from '@plinth/runtime';
import type { Inputs } from '../api/inputs';
import { NAMES } from '../api/profile';
import { type Domains, pathsOf } from './render';

const DOMAINS = { id: 'LDAPDomainsReady' };
export const BIND = { condition: 'LDAPBindReady', key: 'bound' };

/** `finding` is the pod's: the name of a domain, and its fault. */
function bindFault(declared: readonly LdapDomain[], finding: string): Outcome {
  const [, name = '', fault = ''] = /^(\S+) (.*)$/.exec(finding) ?? [];
  const {
    url = '',
    bindDN,
    secret = '',
    userTreeDN = '',
  } = declared.find((domain) => domain.name === name) ?? {};
  const directory = `the directory of domain ${name} at ${url}`;
  const field = 'spec.ldapDomains';
  if (fault === 'missing')
    return stalled('DomainMissing', `Keystone no longer has the domain ${name}`, {
      remedy: `annotate this object with ${ALLOW_NEW_SCHEMA}=true, which makes it again and restarts the pods`,
    });
  if (fault === 'refused')
    return stalled('BindRefused', `${directory} refuses the bind as ${bindDN || 'anonymous'}`, {
      remedy: `correct bindDN, or password in Secret ${secret}; the same login is tried again after 30 minutes`,
      field,
    });
  if (fault === 'no tree')
    return stalled('NoUserTree', `${directory} has no ${userTreeDN} after the bind`, {
      remedy: 'correct userTreeDN',
      field,
    });
  const what =
    fault === 'unreachable'
      ? 'does not answer the bind, or its certificate is not trusted'
      : `fails the bind with ${fault}`;
  return failed('DirectoryUnavailable', `${directory} ${what}`, { field });
}

function bindCheck(inputs: Inputs, declared: readonly LdapDomain[], workload: Workload): Check | Skipped {
  const skipped = skip(inputs, workload, BIND);
  if (skipped) return skipped;
  // Old pods do not have the domain yet.
  const isNew = own(inputs.api.status?.hash, BIND.key) === undefined;
  if (isNew && workload.revision === undefined) return BIND;
  const pod = podToAsk(inputs, 'domains');
  const isOutside = !inputs.replica?.namespace;
  if (!pod && isOutside) return { ...BIND, outcome: OUTSIDE };
  function judge(findings: Findings, wasReached: boolean): Outcome {
    if (findings.pod)
      return summarize(textsIn(findings.pod.faults).map((fault) => bindFault(declared, fault)));
    return isOutside && !wasReached ? OUTSIDE : failed('Unreachable', 'no pod says whether it can bind');
  }
  return { ...BIND, probe: { pod }, judge, revision: workload.revision };
}

/** The domains whose settings would be new to pods that serve. A first install, or a restore, waits for no directory. */
function changedDomains({ api, apiPods, revisions }: Inputs, files: Files): string[] {
  const mounted = apiPods
    .filter(({ status }) => isTrue(status?.conditions, 'Ready'))
    .flatMap(({ spec }) => spec?.volumes ?? [])
    .map(({ secret }) => secret?.secretName);
  const served = revisions.filter(({ metadata }) => mounted.includes(metadata.name));
  const isServed = (name: string) =>
    served.some((revision) =>
      pathsOf(name).every((path) => secretValue(revision, keyOf(path)) === own(files, path)),
    );
  return served.length === 0
    ? []
    : (api.spec.ldapDomains ?? []).map(({ name }) => name).filter((name) => !isServed(name));
}

/** A Job makes the domains before any pod has their files. While pods serve, it also keeps from them a login that fails. */
export function planDomains(
  inputs: Inputs,
  { jobs, release, connection, workload }: Prepared<Configuration>,
  { files }: Domains,
): { steps: Step[]; jobs: RecordedJob[]; checks: (Check | Skipped)[] } {
  const { api, subject, domainsJob: job, pods } = inputs;
  const declared = api.spec.ldapDomains ?? [];
  if (declared.length === 0) {
    const writes = job ? cancelJob(subject, job, pods) : [];
    return { steps: writes.length > 0 ? [{ ...DOMAINS, writes, outcome: done }] : [], jobs: [], checks: [] };
  }
  const changed = changedDomains(inputs, files);
  const env = changed.length > 0 ? environment({ PLINTH_MUST_BIND: changed.join(' ') }) : [];
  const run = {
    name: NAMES.domains,
    key: 'domains',
    pod: jobs.podFor(NAMES.domains, release.image, ['script', 'domains'], { env }),
    inputs: [files, connection.host, connection.schema, jobs.renewed],
    salt: saltOf(inputs.secret),
    // The domains outlast an upgrade.
    release: 0,
    config: jobs.config,
  };
  const { hash, writes, outcome } = planJob(subject, run, { ...jobs, job, pods });
  const finding = /LDAP bind: (.*)$/.exec(outcome.cause)?.[1];
  const fault = finding && introducedBy('the pods keep their settings, as ', bindFault(declared, finding));
  const explained = fault
    ? { ...fault, remedy: `${fault.remedy ?? 'correct that'}; deleting Job ${run.name} tries it at once` }
    : outcome;
  return {
    steps: [{ ...DOMAINS, writes, outcome: explained }],
    jobs: [{ key: run.key, hash, step: DOMAINS }],
    checks: [bindCheck(inputs, declared, workload)],
  };
}
