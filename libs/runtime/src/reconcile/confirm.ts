import { digest } from '@plinth/api-kubernetes';
import type { TrackingReader } from '../cache/tracking-reader';
import type { Reader } from '../plan/reader';
import type { Plan } from '../plan/step';
import { isRedundant, targetOf } from '../plan/write';

export type ConfirmingReader = Reader & Pick<TrackingReader, 'catchUp' | 'isOutdated'>;

function writesOf({ steps }: Plan): string[] {
  return steps
    .flatMap(({ writes = [] }) => writes)
    .filter((write) => !isRedundant(write))
    .map((write) => {
      const { kind, metadata } = targetOf(write);
      const content = { ...write, kind: undefined, live: undefined };
      return digest([write.type, kind, metadata.namespace, metadata.name, write.live?.metadata.uid, content]);
    });
}

/** Whether an irreversible plan may run. `replan` gives undefined if the object itself has changed. */
export async function confirm(
  plan: Plan,
  read: ConfirmingReader,
  replan: () => Promise<Plan | undefined>,
): Promise<boolean> {
  if (!(await read.catchUp())) return false;
  if (!read.isOutdated) return true;
  const fresh = plan.confirmedByReplanning ? await replan() : undefined;
  if (!fresh) return false;
  const stillWanted = new Set(writesOf(fresh));
  return writesOf(plan).every((write) => stillWanted.has(write));
}
