import type { ContainerStatus, Pod } from './built-in';

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];

/** What keeps a pod from running. A `message` is the scheduler's, the kubelet's or the container's own. */
export type PodFault =
  | { readonly type: 'unschedulable' | 'uncreated'; readonly message: string }
  | { readonly type: 'unpulled'; readonly image: string }
  | {
      readonly type: 'exited';
      readonly exitCode: number;
      readonly message: string;
      readonly isOutOfMemory: boolean;
    };

function containerFault({ image, ready, state, lastState }: ContainerStatus): PodFault | undefined {
  const { reason = '', message = '' } = state?.waiting ?? {};
  if (PULL_FAILURES.includes(reason)) return { type: 'unpulled', image };
  if (reason.startsWith('CreateContainer')) return { type: 'uncreated', message };
  const ended = state?.terminated ?? (ready ? undefined : lastState?.terminated);
  if (!ended?.exitCode) return undefined;
  return {
    type: 'exited',
    exitCode: ended.exitCode,
    message: ended.message ?? '',
    isOutOfMemory: ended.reason === 'OOMKilled',
  };
}

export function faultOf({ status }: Pod): PodFault | undefined {
  const unscheduled = status?.conditions?.find(
    ({ type, reason }) => type === 'PodScheduled' && reason === 'Unschedulable',
  );
  if (unscheduled) return { type: 'unschedulable', message: unscheduled.message ?? '' };
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return containers.map(containerFault).find(Boolean);
}

export const isRunning = ({ status }: Pod): boolean =>
  status?.containerStatuses?.some(({ state }) => state?.running) ?? false;

export const hasEnded = ({ status }: Pod): boolean => ['Succeeded', 'Failed'].includes(status?.phase ?? '');
