import { once } from 'node:events';
import type { Lab } from '@plinth/lab';
import { HOST_PID, isInsideLab } from '@plinth/lab-node';

export interface Options {
  readonly once: boolean;
  readonly node: boolean;
  readonly say: (message: string) => void;
  readonly signal: AbortSignal;
}

/** What a command needs before it to reach the lab from another terminal. */
export const enterCommand = (): string =>
  isInsideLab() ? `nsenter --net -t ${process.env[HOST_PID] ?? ''} ` : '';

export function printAccess(lab: Lab, commands: readonly string[]): void {
  console.log(`The lab stays up until Ctrl-C. Its logs are in ${lab.folder}. In another terminal:\n`);
  for (const command of [`export KUBECONFIG=${lab.controlPlane.kubeconfig}`, ...commands])
    console.log(`  ${command}`);
}

export async function stayUp(lab: Lab, commands: readonly string[], signal: AbortSignal): Promise<void> {
  printAccess(lab, commands);
  if (!signal.aborted) await once(signal, 'abort');
}
