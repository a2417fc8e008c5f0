import type { Change } from '../recorder';
import type { Exchange } from '../app-proxy';
import { addressViolations } from './addresses';
import { keyViolations } from './keys';
import { readinessViolations } from './readiness';

/** Objects of this name are someone else's. */
export const BYSTANDER = 'bystander';

export interface Evidence {
  readonly history: readonly Change[];
  readonly writes: readonly Exchange[];
  readonly log: string;
  /** Someone else changes children, so one may change just as its owner turns Ready. */
  readonly isDamaged: boolean;
}

function writeViolations(writes: readonly Exchange[]): string[] {
  return writes.flatMap(({ method, path, body }) => [
    ...(method === 'DELETE' && path.startsWith('/api') && !body.includes('"uid"')
      ? [`the delete of ${path} named no UID`]
      : []),
    ...(path.endsWith(`/${BYSTANDER}`) ? [`someone else's ${path} was written`] : []),
  ]);
}

/** The invariants that were broken on the way. */
export const violationsIn = ({ history, writes, log, isDamaged }: Evidence): string[] => [
  ...new Set([
    ...addressViolations(history),
    ...keyViolations(history, log),
    ...(isDamaged ? [] : readinessViolations(history)),
    ...writeViolations(writes),
  ]),
];
