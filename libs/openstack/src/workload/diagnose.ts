import { stripVTControlCharacters } from 'node:util';
import { faultOf, isTerminating, type Pod, type PodFault } from '@plinth/api-kubernetes';
import type { Cause } from '@plinth/conditions';
import { withoutSecrets } from '@plinth/runtime';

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
    // oslo.config quotes the line that it cannot parse, which may hold a secret of the user's.
    .map((line) => line.replace(/(ParseError: .*?\bat \S+:\d+), .*/, '$1'))
    .filter(Boolean);
  return (
    lines.findLast((line) => /^[\w.]*(Error|Exception)\b[\w.]*: /.test(line)) ??
    lines.at(-1) ??
    ''
  ).slice(0, 500);
}

/** Why a pod does not run. */
export type Diagnosis = Omit<Cause, 'reason'>;

function diagnosisOf(fault: PodFault, secrets: readonly string[]): Diagnosis {
  const field = 'spec.containerImage';
  switch (fault.type) {
    case 'unschedulable':
      return { cause: `no node can take its pod: ${fault.message}` };
    case 'unpulled':
      return { cause: `the image ${fault.image} cannot be pulled`, remedy: `correct ${field}`, field };
    case 'uncreated':
      return { cause: `its container cannot be created: ${withoutSecrets(fault.message, secrets)}` };
    case 'exited': {
      const cause = fault.isOutOfMemory ? 'it ran out of memory' : causeInLog(fault.message, secrets);
      return { cause: `it exits with code ${fault.exitCode}${cause && `: ${cause}`}` };
    }
  }
}

/** Why one of the pods is not running, if that is known. `secrets` are kept out of the answer, which may quote a log. */
export function diagnose(pods: readonly Pod[], secrets: readonly string[]): Diagnosis | undefined {
  const [fault] = pods.filter((pod) => !isTerminating(pod)).flatMap((pod) => faultOf(pod) ?? []);
  return fault && diagnosisOf(fault, secrets);
}
