import { isInState, type MacAddress, type NetConfig, refersTo, type Reporting } from '@plinth/api-director';
import { controllerOf, isTerminating, jsonEqual, nameOf } from '@plinth/api-kubernetes';
import {
  done,
  failed,
  findCondition,
  isCurrent,
  isReady,
  isTrue,
  type Outcome,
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

export const waitingFor = (name: string, reasons: Reasons): Outcome =>
  waiting(reasons.waiting, `waiting for ${name}`);

/** How a child stands, by its own status. */
export function childOutcome(child: Reporting, reasons: Reasons): Outcome {
  if (isReady(child) && !isTerminating(child)) return done;
  if (!isCurrent(child)) return waitingFor(nameOf(child), reasons);
  const conditions = child.status?.conditions;
  const message = `${nameOf(child)}: ${findCondition(conditions, 'Ready')?.message ?? ''}`;
  if (isTrue(conditions, 'Stalled')) return stalled(reasons.error, message);
  return isInState(child, 'Error') ? failed(reasons.error, message) : waiting(reasons.waiting, message);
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
  if (!jsonEqual(settings(live.spec), settings(nextSpec))) return waitingFor(nameOf(live), reasons);
  const wasReady = isReady(config) && isTrue(live.status?.conditions, 'Ready') && !isTerminating(live);
  return wasReady ? done : childOutcome(live, reasons);
}

/** It has no labels, so one of the right name that has no owner is taken to be ours, back from a backup. */
export const isMacLedgerOf = (ledger: MacAddress, config: NetConfig): boolean =>
  ledger.metadata.name === config.metadata.name && (!controllerOf(ledger) || refersTo(ledger, config));
