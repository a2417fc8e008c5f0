// The check behind ServingReady: a real login, and what a pod finds of its database and cache.
import { byAge, digest, isRunning, isTerminating, own, type Pod, secretValue } from '@plinth/api-kubernetes';
import { isTrue, type Outcome, ready, stalled } from '@plinth/conditions';
import { authorityOf } from '@plinth/keystone-client';
import type { DatabaseConnection } from '../database/connection';
import type { ServiceInputs } from '../service/inputs';
import { CA_BUNDLE_KEY } from '../tls';
import { MONITOR_PORT } from '../workload/pod';
import { type Check, LOGIN_REFUSED, NOT_CHECKED, type Skipped } from './check';
import { judgeServing } from './judge';
import { type Findings, isAnswered, type Login, type Probe } from './probe';

export const SERVING = { condition: 'ServingReady', key: 'served' };

/** An account whose password Keystone is known to have been given. */
export interface Account extends Omit<Login, 'ca'> {
  /** Its key in the Secret of `spec.secret`. */
  readonly passwordKey: string;
  /** What else may cure a refusal when it changes, beside that Secret. */
  readonly version?: unknown;
}

/** The pods that a service runs, or is about to. */
export interface Workload {
  /** Undefined during a rollout. */
  readonly revision: string | undefined;
  readonly isAsleep: boolean;
  readonly connection: DatabaseConnection;
}

export const OUTSIDE = ready(
  NOT_CHECKED,
  'it could not be checked, as this controller runs outside the cluster',
  {
    remedy: 'run the controller in the cluster, or give it --resolve',
  },
);

/** The bundle or, without one, the public roots and the pods' own certificates. */
function trustOf({ tls, publicRoots }: ServiceInputs): string | undefined {
  const valuesOf = (...keys: string[]) =>
    tls.flatMap(({ secret }) => keys.flatMap((key) => secretValue(secret, key) ?? []));
  const bundle = valuesOf(CA_BUNDLE_KEY);
  const served = valuesOf('ca.crt', 'tls.crt');
  return (
    [...bundle, ...served, ...(bundle.length === 0 && served.length > 0 ? publicRoots : [])].join('\n') ||
    undefined
  );
}

/** The newest pod that serves, or else the newest that runs. */
export function podToAsk({ apiPods }: ServiceInputs, check: string): Probe['pod'] {
  const isReady = ({ status }: Pod) => Number(isTrue(status?.conditions, 'Ready'));
  const address = apiPods
    .filter((pod) => isRunning(pod) && !isTerminating(pod))
    .filter(({ spec }) => spec?.containers[0]?.ports?.some((port) => port.containerPort === MONITOR_PORT))
    .toSorted((a, b) => isReady(a) - isReady(b) || byAge(a, b))
    .at(-1)?.status?.podIP;
  return address ? { address, check } : undefined;
}

/** Why a check of the pods is not made now, if so. */
export function skip(
  { api, deployment }: ServiceInputs,
  { isAsleep }: Workload,
  name: Skipped,
): Skipped | undefined {
  if (api.spec.replicas === 0 || isAsleep)
    return { ...name, outcome: ready(NOT_CHECKED, 'nothing is checked while no pod is meant to serve') };
  const hasServed = own(api.status?.hash, name.key) !== undefined;
  return hasServed || deployment?.status?.readyReplicas ? undefined : name;
}

/** Whether the URL is a Service's, which a controller outside the cluster has not been told how to dial. */
function isOutOfReach({ replica, checking }: ServiceInputs, url: string): boolean {
  const parsed = new URL(url);
  return (
    !replica?.namespace &&
    /\.svc(\.|$)/.test(parsed.hostname) &&
    !checking.resolved.includes(authorityOf(parsed))
  );
}

/** `urls` are those that a login would go to. `workload` is undefined for a service that runs elsewhere. */
export function servingCheck(
  inputs: ServiceInputs,
  urls: readonly string[],
  account: Account | undefined,
  workload: Workload | undefined,
): Check | Skipped {
  const { api, subject, secret, apiPods } = inputs;
  const skipped = workload && skip(inputs, workload, SERVING);
  if (skipped) return skipped;
  if (urls.length === 0 || !urls.every((url) => URL.canParse(url))) return SERVING;
  const mayBeOutOfReach = urls.some((url) => isOutOfReach(inputs, url));
  if (mayBeOutOfReach && workload && !apiPods.some(({ status }) => status?.podIP))
    return { ...SERVING, outcome: OUTSIDE };

  const ca = trustOf(inputs);
  const refusal = stalled(LOGIN_REFUSED, `Keystone refuses the password of ${account?.user ?? ''}`, {
    remedy: `correct ${account?.passwordKey ?? ''} in Secret ${api.spec.secret}, or the user; any change of that Secret makes it try again`,
    awaited: { kind: 'Secret', name: api.spec.secret },
  });
  const { uid, resourceVersion } = secret?.metadata ?? {};
  function judge(findings: Findings, wasReached: boolean): Outcome {
    if (mayBeOutOfReach && !wasReached && !isAnswered(findings)) return OUTSIDE;
    const outcome = judgeServing(findings, { subject, connection: workload?.connection, refusal });
    return account || outcome.kind !== 'ready'
      ? outcome
      : ready(NOT_CHECKED, 'no login is tried until Keystone has the password');
  }
  return {
    ...SERVING,
    probe: { pod: workload && podToAsk(inputs, 'health'), login: account && { ...account, ca } },
    judge,
    revision: workload ? workload.revision : digest([uid, account, ca]),
    login: account && {
      version: digest([uid, resourceVersion, { ...account, password: undefined }]),
      refusal,
    },
    isPartial: !account,
  };
}
