import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { Lab } from '@plinth/lab';
import { HOST_PID, OPENSTACK_IMAGE, startFullLab } from '@plinth/lab-node';
import { messageOf } from '@plinth/runtime';
import { FOREIGN_KINDS, startEnvironment } from './environment';
import { EXAMPLES } from './examples';

const CLI = 'dist/tools/cli/main.js';

export interface Options {
  readonly once: boolean;
  readonly node: boolean;
  readonly say: (message: string) => void;
  readonly signal: AbortSignal;
}

export function startLab({ node, say, signal }: Options): Promise<Lab> {
  const options = {
    crds: ['deploy/crds', 'deploy/optional-crds'],
    foreignKinds: FOREIGN_KINDS,
    say,
    signal,
  };
  return node ? startFullLab(options) : Lab.start(options);
}

async function printCommands(kubeconfig: string, signal: AbortSignal): Promise<void> {
  for (const command of ['status', 'addresses']) {
    const args = [CLI, command, '-A', `--kubeconfig=${kubeconfig}`];
    const { stdout } = await promisify(execFile)(process.execPath, args, { signal });
    console.log(`$ plinth ${command} -A\n${stdout}`);
  }
}

function printAccess(lab: Lab, node: boolean): void {
  console.log(`The lab stays up until Ctrl-C. Its logs are in ${lab.folder}. In another terminal:\n`);
  const enter = node ? `nsenter --net -t ${process.env[HOST_PID] ?? ''} ` : '';
  console.log(`  export KUBECONFIG=${lab.controlPlane.kubeconfig}`);
  console.log(
    `  ${enter}${lab.binaries('kubectl')} get osnetconfig,osvmset,vino,keystoneapi,placementapi -A`,
  );
  console.log(`  ${enter}node ${resolve(CLI)} status -A`);
}

export async function demonstrate(lab: Lab, { once, node, say, signal }: Options): Promise<void> {
  const environment = await startEnvironment({ lab, image: node ? OPENSTACK_IMAGE : undefined });
  say(`Starting ${[...environment.flags.keys()].join(', ')}. Simulated: ${environment.simulated.join(', ')}`);
  const apps = await Promise.all(
    [...environment.flags].map(([app, flags]) =>
      lab.startApp(app, { args: Object.entries(flags).map(([name, value]) => `--${name}=${value}`) }),
    ),
  );
  const failOrQuit = AbortSignal.any([signal, ...apps.map(({ ended }) => ended)]);

  if (node && !once) printAccess(lab, node);
  say(`Applying ${EXAMPLES}${node ? '. The real Keystone and Placement take a few minutes to start' : ''}`);
  try {
    console.log(`\n${await environment.runExamples(failOrQuit)}\n`);
    await printCommands(lab.controlPlane.kubeconfig, signal);
  } catch (error) {
    // A slow machine may only need more time, and a stall is best looked at in the running lab.
    if (once || failOrQuit.aborted) throw error;
    say(`${messageOf(error)}\nThe apps go on trying, and the last command below shows how far they are.`);
  }
  if (once) return;

  printAccess(lab, node);
  if (!failOrQuit.aborted) await new Promise((resolve) => failOrQuit.addEventListener('abort', resolve));
  if (!signal.aborted) failOrQuit.throwIfAborted();
}
