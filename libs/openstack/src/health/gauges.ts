import { findCondition, type SeverityCondition } from '@plinth/conditions';
import type { GaugeDefinition } from '@plinth/runtime';
import type { Profile } from '../service/subject';
import { NOT_CHECKED } from './check';
import { DEGRADED } from './judge';
import { SERVING } from './serving';

type Conditions = readonly SeverityCondition[];

const hasFailed = (conditions: Conditions, type: string) =>
  findCondition(conditions, type)?.severity === 'Warning';

/** Only an object that has been checked has samples. `others` are the conditions of the service's own checks. */
export function servingGauges({ kind }: Profile, others: readonly string[] = []): GaugeDefinition[] {
  const gauge = (name: string, help: string, isSo: (conditions: Conditions) => boolean): GaugeDefinition => ({
    name,
    help,
    labelNames: ['kind', 'namespace', 'name'],
    collect: async (read) =>
      (await read.list(kind)).flatMap(({ metadata: { namespace = '', name }, status }) => {
        const conditions = status?.conditions ?? [];
        const serving = findCondition(conditions, SERVING.condition);
        const isChecked =
          serving?.status === 'True'
            ? serving.reason !== NOT_CHECKED
            : hasFailed(conditions, SERVING.condition);
        return isChecked
          ? [{ labels: { kind: kind.kind, namespace, name }, value: Number(isSo(conditions)) }]
          : [];
      }),
  });
  return [
    gauge(
      'plinth_service_up',
      '1 while real requests to the service succeed, and 0 while they fail.',
      (conditions) => !hasFailed(conditions, SERVING.condition),
    ),
    gauge(
      'plinth_service_degraded',
      '1 while its cache or one of its directories does not work.',
      (conditions) =>
        findCondition(conditions, SERVING.condition)?.reason === DEGRADED ||
        others.some((type) => hasFailed(conditions, type)),
    ),
  ];
}
