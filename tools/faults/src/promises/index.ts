import type { Change } from '../witness';
import type { Exchange } from '../wire';
import { addressBreaches } from './addresses';
import { keyBreaches } from './keys';
import { readinessBreaches } from './readiness';

/** Objects of this name are someone else's. */
export const BYSTANDER = 'bystander';

export interface Evidence {
  readonly history: readonly Change[];
  readonly writes: readonly Exchange[];
  readonly log: string;
  /** Someone else changes children, so one may change just as its owner turns Ready. */
  readonly isDamaged: boolean;
}

function writeBreaches(writes: readonly Exchange[]): string[] {
  return writes.flatMap(({ method, path, body }) => [
    ...(method === 'DELETE' && path.startsWith('/api') && !body.includes('"uid"')
      ? [`the delete of ${path} named no UID`]
      : []),
    ...(path.endsWith(`/${BYSTANDER}`) ? [`someone else's ${path} was written`] : []),
  ]);
}

/** The promises that were broken on the way. */
export const breachesIn = ({ history, writes, log, isDamaged }: Evidence): string[] => [
  ...new Set([
    ...addressBreaches(history),
    ...keyBreaches(history, log),
    ...(isDamaged ? [] : readinessBreaches(history)),
    ...writeBreaches(writes),
  ]),
];
