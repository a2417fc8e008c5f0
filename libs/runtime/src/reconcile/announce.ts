import { isList, isRecord, type Kind, type KubeObject, resourceName } from '@plinth/api-kubernetes';
import { listSome } from '@plinth/conditions';
import type { Notice } from '../write/events';

export function trueCondition({ status }: KubeObject, type: string): Omit<Notice, 'type'> | undefined {
  const conditions = isRecord(status) && isList(status.conditions) ? status.conditions.filter(isRecord) : [];
  const found = conditions.find((condition) => condition.type === type && condition.status === 'True');
  const text = (value: unknown) => (typeof value === 'string' ? value : '');
  return found && { reason: text(found.reason), message: text(found.message) };
}

/** The Event that a change of status deserves: on turning ready, and on stalling for a new cause. */
export function announcement(before: KubeObject, after: KubeObject): Notice | undefined {
  const stall = trueCondition(after, 'Stalled');
  const ready = trueCondition(after, 'Ready');
  if (stall && stall.message !== trueCondition(before, 'Stalled')?.message)
    return { type: 'Warning', ...stall };
  if (ready && !trueCondition(before, 'Ready')) return { type: 'Normal', ...ready };
  return undefined;
}

/** The Event for status fields that a CRD has dropped. */
export function lossNotice(kind: Kind, fields: readonly string[] = []): Notice | undefined {
  if (fields.length === 0) return undefined;
  const message = `The CRD ${resourceName(kind)} is not this release's, and drops ${listSome(fields, 8)}. Apply Plinth's CRD again, unless another operator needs its own.`;
  return { type: 'Warning', reason: 'OlderCRD', message };
}

/** Whether the status describes the current spec, so that a pause holds nothing back that users could know of. */
export const isObserved = ({ metadata, status }: KubeObject): boolean =>
  isRecord(status) && status.observedGeneration === metadata.generation;
