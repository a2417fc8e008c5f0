import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { Lab } from '@plinth/lab';
import { OPENSTACK_IMAGE, startFullLab } from '@plinth/lab-node';
import { messageOf } from '@plinth/runtime';
import { FOREIGN_KINDS, startEnvironment } from './environment';
import { EXAMPLES } from './examples';
import { enterCommand, type Options, printAccess, stayUp } from './stay-up';

const CLI = 'dist/tools/cli/main.js';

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

const commandsFor = (lab: Lab) => [
  `${enterCommand()}${lab.binaries('kubectl')} get osnetconfig,osvmset,vino,keystoneapi,placementapi -A`,
  `${enterCommand()}node ${resolve(CLI)} status -A`,
];

export async function demonstrate(lab: Lab, { once, node, say, signal }: Options): Promise<void> {
  const environment = await startEnvironment({ lab, image: node ? OPENSTACK_IMAGE : undefined });
  say(`Starting ${[...environment.flags.keys()].join(', ')}. Simulated: ${environment.simulated.join(', ')}`);
  const apps = await Promise.all(
    [...environment.flags].map(([app, flags]) =>
      lab.startApp(app, { args: Object.entries(flags).map(([name, value]) => `--${name}=${value}`) }),
    ),
  );
  const failOrQuit = AbortSignal.any([signal, ...apps.map(({ ended }) => ended)]);

  if (node && !once) printAccess(lab, commandsFor(lab));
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

  await stayUp(lab, commandsFor(lab), failOrQuit);
  if (!signal.aborted) failOrQuit.throwIfAborted();
}
