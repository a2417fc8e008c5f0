import { stripVTControlCharacters } from 'node:util';
import { type ContainerStatus, isTerminating, type Pod } from '@plinth/api-kubernetes';
import type { Cause } from '@plinth/conditions';
import { withoutSecrets } from '@plinth/runtime';

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];

/** `<service>-status upgrade check` reports in a table, with a cell for each check. */
function failedCheckIn(log: string): string | undefined {
  const cells = log.split(/^\+-+\+$/m).map((cell) => cell.replace(/^\||\|$/gm, '').replace(/\s+/g, ' '));
  return cells.find((cell) => /^ Check: .* Result: Failure /.test(cell))?.trim();
}

/** The kubelet keeps this much of the end of a log. */
const KEPT_BYTES = 2048;

/** A log that the kubelet has cut may start with the end of a secret, which would not be recognised. */
function redacted(log: string, secrets: readonly string[]): string {
  const text = withoutSecrets(log, secrets);
  const isCut = Buffer.byteLength(log) >= KEPT_BYTES;
  return isCut ? text.slice(Math.max(0, ...secrets.map(({ length }) => length))) : text;
}

/** The line of a log that best says why its program ended, without the time and process id that would make it differ each run. */
export function causeInLog(log: string, secrets: readonly string[] = []): string {
  // What Python reports as it shuts down comes after the cause, and has nothing to do with it.
  const [beforeExit = ''] = stripVTControlCharacters(redacted(log, secrets)).split(/^Exception ignored /m);
  const failedCheck = failedCheckIn(beforeExit);
  if (failedCheck) return failedCheck.slice(0, 500);
  // Apache's next line quotes the directive, which may hold a secret of the user's.
  const misread = /Syntax error on line \d+ of [^\s:]+/.exec(beforeExit);
  if (misread) return `${misread[0]}; the pod's log says more`;
  const lines = beforeExit
    .split('\n')
    .map((line) => line.replace(/^(\[[^\]]*\] )*(\d{4}-\S+ \S+ \d+ \w+ \S+( |$))?/, '').trim())
    .filter(Boolean);
  return (
    lines.findLast((line) => /^[\w.]*(Error|Exception)\b[\w.]*: /.test(line)) ??
    lines.at(-1) ??
    ''
  ).slice(0, 500);
}

/** Why a pod does not run. */
export type Diagnosis = Omit<Cause, 'reason'>;

function containerProblem(
  { image, ready, state, lastState }: ContainerStatus,
  secrets: readonly string[],
): Diagnosis | undefined {
  const { reason = '', message = '' } = state?.waiting ?? {};
  const field = 'spec.containerImage';
  if (PULL_FAILURES.includes(reason))
    return { cause: `the image ${image} cannot be pulled`, remedy: `correct ${field}`, field };
  if (reason.startsWith('CreateContainer'))
    return { cause: `its container cannot be created: ${withoutSecrets(message, secrets)}` };
  const ended = state?.terminated ?? (ready ? undefined : lastState?.terminated);
  if (!ended?.exitCode) return undefined;
  const cause =
    ended.reason === 'OOMKilled' ? 'it ran out of memory' : causeInLog(ended.message ?? '', secrets);
  return { cause: `it exits with code ${ended.exitCode}${cause && `: ${cause}`}` };
}

/** Why one of the pods is not running, if that is known. `secrets` are kept out of the answer, which may quote a log. */
export function diagnose(pods: readonly Pod[], secrets: readonly string[]): Diagnosis | undefined {
  for (const { status } of pods.filter((pod) => !isTerminating(pod))) {
    const unscheduled = status?.conditions?.find(
      ({ type, reason }) => type === 'PodScheduled' && reason === 'Unschedulable',
    );
    const problem = unscheduled
      ? { cause: `no node can take its pod: ${unscheduled.message ?? ''}` }
      : status?.containerStatuses?.map((container) => containerProblem(container, secrets)).find(Boolean);
    if (problem) return problem;
  }
  return undefined;
}

export const isRunning = ({ status }: Pod): boolean =>
  status?.containerStatuses?.some(({ state }) => state?.running) ?? false;

export const hasEnded = ({ status }: Pod): boolean => ['Succeeded', 'Failed'].includes(status?.phase ?? '');
