import { groupBy } from '@plinth/api-kubernetes';
import {
  findCondition,
  inSeverityOrder,
  isCurrent,
  isReady,
  isTrue,
  notStarted,
  type Outcome,
  READINESS_TYPES,
  type Reported,
  type SeverityCondition,
  severityConditions,
  stepCondition,
  summarize,
} from '@plinth/conditions';
import type { StepResult } from '@plinth/runtime';

/** What a condition says before its step runs, while it waits, when it is done, and before the cause of an error. */
export interface Texts {
  readonly init: string;
  readonly waiting: string;
  readonly ready: string;
  readonly error: string;
}

export const textsFor = (
  subject: string,
  ...[init, waiting, ready, error]: [string, string, string, string]
): Texts => ({
  init: `${subject} ${init}`,
  waiting: `${subject} ${waiting}`,
  ready: `${subject} ${ready}`,
  error: `${subject} ${error}`,
});

const usual = (subject: string) =>
  textsFor(subject, 'not started', 'in progress', 'completed', 'error occurred');
const job = (subject: string) =>
  textsFor(subject, 'not started', 'job still running', 'completed', 'job error occurred');
const created = (kind: string) =>
  textsFor(kind, 'not created', 'creation in progress', 'created', 'error occurred');
const input = textsFor('Input data', 'not checked', 'resources missing', 'complete', 'error occurred');

/** Where the originals have a condition, their texts, spelling included, since scripts match on them. Causes follow. */
export const TEXTS = {
  InputReady: input,
  TLSInputReady: { ...input, waiting: 'TLSInput is missing', error: 'TLSInput error occured in TLS sources' },
  MariaDBAccountReady: {
    ...usual('MariaDBAccount create'),
    ready: 'MariaDBAccount creation complete',
    error: 'MariaDBAccount is not present:',
  },
  DBReady: job('DB create'),
  DBSyncReady: job('DBsync'),
  ReleaseReady: textsFor(
    'Release',
    'not checked',
    'change in progress',
    'matches the image',
    'error occurred',
  ),
  DBCheckReady: job('Upgrade check'),
  DBExpandReady: job('Schema expansion'),
  DBMigrateReady: job('Data migration'),
  DBContractReady: job('Schema contraction'),
  MemcachedReady: textsFor(
    ' Memcached',
    'create not started',
    'instance has not been provisioned',
    'instance has been provisioned',
    'error occurred',
  ),
  ServiceConfigReady: usual('Service config create'),
  NetworkAttachmentsReady: { ...usual('NetworkAttachments'), waiting: 'NetworkAttachment resources missing' },
  ServiceAccountReady: created('ServiceAccount'),
  RoleReady: created('Role'),
  RoleBindingReady: created('RoleBinding'),
  ExposeServiceReady: usual('Exposing service'),
  CreateServiceReady: usual('Create service'),
  TopologyReady: usual('Topology config create'),
  BootstrapReady: usual('Bootstrap'),
  DeploymentReady: usual('Deployment'),
  CronJobReady: usual('CronJob'),
} satisfies Record<string, Texts>;

/** Something that the spec names is not there. It has the waiting text and the severity of an error, as in the originals. */
export const missing = (message: string): Outcome => ({
  kind: 'failed',
  reason: 'Missing',
  cause: message,
  message,
  state: 'missing',
});

/** An outcome whose message stands as it is, without its condition's text before it. */
export const verbatim = (outcome: Outcome): Outcome => ({ ...outcome, state: 'verbatim' });

function worded(texts: Texts, outcome: Outcome): Outcome {
  const { kind, message, state } = outcome;
  if (state === 'verbatim') return outcome;
  if (kind === 'ready') return { ...outcome, message: [texts.ready, message].filter(Boolean).join('; ') };
  const isWait = kind === 'waiting' || state === 'missing';
  return {
    ...outcome,
    message: isWait ? [texts.waiting, message].filter(Boolean).join(': ') : `${texts.error} ${message}`,
  };
}

export type Reporting = Reported & { status?: { conditions?: readonly SeverityCondition[] } };

export type Ran = Pick<StepResult, 'step' | 'outcome'>;

const typeOf = ({ step }: Ran) => step.id.replace(/\/.*/, '');

/** The types of the conditions that need a person. */
export const stalledTypes = (results: readonly Ran[]): string[] =>
  results.filter(({ outcome }) => outcome?.kind === 'stalled').map(typeOf);

/** The conditions of a pass that had no plan. The next plan removes them. */
export const UNPLANNED = { restore: 'RestoreReady', failure: 'ReconcileReady' } as const;

/**
 * A condition for each type of step. A step's id is its condition's type, with `/<anything>` after it where several
 * steps share a condition. `texts` has each type's wording.
 */
export function stepConditions(
  results: readonly Ran[],
  texts: ReadonlyMap<string, Texts>,
): SeverityCondition[] {
  const byType = groupBy(results, typeOf);
  return [...byType].map(([type, ofType]) => {
    const outcomes = ofType.map(({ outcome }) => outcome);
    const ran = outcomes.flatMap((outcome) => outcome ?? []);
    const outcome = summarize(
      ran,
      ran.find(({ message }) => message !== ''),
    );
    const wording = texts.get(type);
    if (outcome.kind === 'ready' && ran.length < outcomes.length)
      return notStarted(type, wording?.init ?? `${type} not started`);
    return stepCondition(type, wording ? worded(wording, outcome) : outcome);
  });
}

/** The status fields for a pass. A condition whose type has neither a step nor `texts` is someone else's, and stays. */
export function reportSteps(
  object: Reporting,
  results: readonly Ran[],
  texts: ReadonlyMap<string, Texts>,
  now: Date,
) {
  const previous = object.status?.conditions ?? [];
  const steps = stepConditions(results, texts);
  const owned = [...READINESS_TYPES, ...Object.values(UNPLANNED), ...texts.keys(), ...results.map(typeOf)];
  return {
    observedGeneration: object.metadata.generation,
    conditions: inSeverityOrder([
      ...severityConditions(previous, steps, { now, stalled: stalledTypes(results) }),
      ...previous.filter(({ type }) => !owned.includes(type)),
    ]),
  };
}

/** Why another object is not ready, in its own words; undefined if it is. */
export const whyNotReady = (object: Reporting): string | undefined =>
  isReady(object)
    ? undefined
    : (object.status?.conditions?.find(({ type, status }) => type === 'Ready' && status !== 'True')
        ?.message ?? 'its status is not current yet');

/** Another object's `Ready` as our outcome, in its own words after `prefix`. Undefined until it has spoken of its spec. */
export function mirror(object: Reporting | undefined, prefix = ''): Outcome | undefined {
  const conditions = object && isCurrent(object) ? object.status?.conditions : undefined;
  const { status, severity, message = '' } = findCondition(conditions, 'Ready') ?? {};
  if (status !== 'True' && status !== 'False') return undefined;
  const trouble = isTrue(conditions, 'Stalled') ? 'stalled' : severity === 'Info' ? 'waiting' : 'failed';
  const kind = status === 'True' ? 'ready' : trouble;
  return verbatim({
    kind,
    reason: kind === 'ready' ? 'Ready' : 'Mirrored',
    cause: prefix + message,
    message: prefix + message,
  });
}
