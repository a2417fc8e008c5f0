import { describeState, MacAddress, Net, type NetConfig, type Reporting } from '@plinth/api-director';
import { isTerminating, type Kind, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import {
  type Cause,
  causesOf,
  clip,
  isReady,
  type Outcome,
  ready,
  reportedCauses,
  summarize,
  textOf,
  withCauses,
} from '@plinth/conditions';
import { outcomesOf, type StepResult } from '@plinth/runtime';
import { belongsTo } from '../common/ownership';
import { isMacLedgerOf, STEP } from './children';
import { type Inputs, STATES } from './gather';
import { physnetsOf, subnetNamesOf } from './layout';
import { publish } from './publish';

export function report(inputs: Inputs, results: readonly StepResult[], now: Date): NetConfig['status'] {
  const { config } = inputs;
  const stored = results.flatMap((result) => result.stored);
  const nets = latest(Net, inputs.nets, stored);
  const macLedgers = latest(MacAddress, inputs.macLedgers, stored);
  const outcomes = outcomesOf(results);
  const outcome = summarize(
    outcomes,
    ready('IPReservationCreated', `${nameOf(config)} all resources configured`),
  );
  const remarks = outcomes.filter(({ kind }) => kind === 'ready').flatMap(causesOf);
  const status = withOutcome(config, outcome, now, remarks);
  return {
    ...status,
    // No ledger changes during deletion, so neither does what consumers read.
    hosts: isTerminating(config) ? status.hosts : publish({ ...inputs, nets, macLedgers }),
    provisioningStatus: { ...status.provisioningStatus, ...counts(inputs, results) },
  };
}

/** The status with a new outcome, and the rest as it was. `remarks` go into the conditions alone. */
export function withOutcome(config: NetConfig, outcome: Outcome, now: Date, remarks: readonly Cause[] = []) {
  const { state, fields } = describeState(config, withCauses(outcome, remarks), STATES, now);
  const provisioningStatus = { ...config.status?.provisioningStatus, state, reason: clip(textOf(outcome)) };
  return {
    hosts: config.status?.hosts ?? {},
    ...fields,
    causes: reportedCauses(outcome),
    provisioningStatus,
  };
}

/** What was read, as this pass's writes left it. A write that failed is not among them, so it publishes nothing. */
function latest<T extends KubeObject>(kind: Kind<T>, read: readonly T[], stored: readonly KubeObject[]): T[] {
  return [
    ...new Map([...read, ...stored.filter(kind.is)].map((object) => [object.metadata.name, object])).values(),
  ];
}

function counts({ config, nets, attachments, macLedgers }: Inputs, results: readonly StepResult[]) {
  const wasPlanned = results.some(({ step }) => step.id === STEP.macs);
  /** A refused spec has no steps, so the children's own statuses are counted. */
  const countReady = (prefix: string, children: readonly Reporting[]) =>
    wasPlanned
      ? results.filter(({ step, outcome }) => step.id.startsWith(prefix) && outcome?.kind === 'ready').length
      : children.filter(isReady).length;
  const ours = (children: readonly Reporting[]) => children.filter((child) => belongsTo(child, config));
  const physnets = physnetsOf(config).length;
  return {
    attachDesiredCount: Object.keys(config.spec.attachConfigurations).length || undefined,
    attachReadyCount: countReady(STEP.attachment, ours(attachments)) || undefined,
    netDesiredCount: subnetNamesOf(config).length || undefined,
    netReadyCount: countReady(STEP.net, ours(nets)) || undefined,
    physNetDesiredCount: physnets,
    physNetReadyCount:
      countReady(
        STEP.macs,
        macLedgers.filter((ledger) => isMacLedgerOf(ledger, config)),
      ) * physnets || undefined,
  };
}
