import { isInState, type MacAddress, type NetConfig, type Reporting } from '@plinth/api-director';
import {
  controllerOf,
  isControlledBy,
  isTerminating,
  jsonEqual,
  type KubeObject,
  nameOf,
} from '@plinth/api-kubernetes';
import {
  type AwaitedObject,
  awaiting,
  done,
  failed,
  isCurrent,
  isReady,
  isTrue,
  type Outcome,
  quoting,
  stalled,
  waiting,
} from '@plinth/conditions';
import type { Step } from '@plinth/runtime';

/** A part of a NetConfig's plan. */
export interface Part extends Step {
  readonly irreversible?: boolean;
}

/** The ids of the steps that stand for a child which the spec names. The status counts them. */
export const STEP = { attachment: 'attachment ', net: 'net ', macs: 'macs' } as const;

/** The NetConfig's reasons for a child that is on its way, and for one in error. */
export interface Reasons {
  readonly waiting: string;
  readonly error: string;
}

export const waitingFor = (awaited: AwaitedObject, reasons: Reasons): Outcome =>
  waiting(reasons.waiting, `waiting for ${awaited.kind} ${awaited.name}`, { awaited });

export const waitingForRemoval = (child: KubeObject, reasons: Reasons): Outcome =>
  waiting(reasons.waiting, `waiting for ${nameOf(child)} to go`, { awaited: awaiting(child) });

/** How a child stands, by its own status. */
export function childOutcome(child: Reporting, reasons: Reasons): Outcome {
  if (isReady(child) && !isTerminating(child)) return done;
  if (!isCurrent(child)) return waitingFor(awaiting(child), reasons);
  if (isTrue(child.status?.conditions, 'Stalled')) return quoting(stalled, reasons.error, child);
  return isInState(child, 'Error')
    ? quoting(failed, reasons.error, child)
    : quoting(waiting, reasons.waiting, child);
}

type Ledger = Reporting & { spec: { roleReservations?: unknown } };

/**
 * How a ledger stands once `nextSpec` is stored. Each new entry is a new generation, but has no bearing on
 * readiness: a NetConfig that is ready stays so while hosts come and go.
 */
export function ledgerOutcome(
  config: NetConfig,
  live: Ledger,
  nextSpec: Ledger['spec'],
  reasons: Reasons,
): Outcome {
  const settings = (spec: Ledger['spec']) => ({ ...spec, roleReservations: undefined });
  if (!jsonEqual(settings(live.spec), settings(nextSpec))) return waitingFor(awaiting(live), reasons);
  const wasReady = isReady(config) && isTrue(live.status?.conditions, 'Ready') && !isTerminating(live);
  return wasReady ? done : childOutcome(live, reasons);
}

/** A MAC ledger has no owner labels. One that has the NetConfig's name and no owner was restored from a backup. */
export const isMacLedgerOf = (ledger: MacAddress, config: NetConfig): boolean =>
  ledger.metadata.name === config.metadata.name && (!controllerOf(ledger) || isControlledBy(ledger, config));
