import { Lab } from '@plinth/lab';
import { HOST_PID, OPENSTACK_IMAGE, startFullLab } from '@plinth/lab-node';
import type { Act, Performance } from './act';
import { controlplane } from './acts/controlplane';
import { keystone } from './acts/keystone';
import { netconfig } from './acts/netconfig';
import { placement } from './acts/placement';
import { vinoBmh } from './acts/vino-bmh';
import { applyExamples, EXAMPLES, waitForExamples } from './examples';

const ACTS: readonly Act[] = [netconfig, controlplane, vinoBmh, keystone, placement].flatMap(
  (act) => act ?? [],
);

export interface Options {
  readonly once: boolean;
  readonly node: boolean;
  readonly say: (message: string) => void;
  readonly signal: AbortSignal;
}

export function startLab({ node, say, signal }: Options): Promise<Lab> {
  const options = {
    crds: ['deploy/crds', 'deploy/optional-crds'],
    foreignKinds: [...new Set(ACTS.flatMap(({ foreignKinds }) => foreignKinds))],
    say,
    signal,
  };
  return node ? startFullLab(options) : Lab.start(options);
}

export async function demonstrate(lab: Lab, { once, node, say, signal }: Options): Promise<void> {
  say('Starting the controllers');
  const performances: Performance[] = [];
  for (const act of ACTS)
    performances.push(await act.begin({ lab, image: node ? OPENSTACK_IMAGE : undefined }));
  say(`Simulated: ${[...new Set(performances.flatMap(({ simulated }) => simulated))].join(', ')}`);
  const failOrQuit = AbortSignal.any([signal, ...performances.map(({ app }) => app.ended)]);

  say(`Applying ${EXAMPLES}`);
  await applyExamples(lab);
  for (const performance of performances) await performance.provide?.();
  await waitForExamples(
    lab,
    ACTS.flatMap(({ awaited }) => awaited),
    failOrQuit,
  );
  console.log();
  for (const performance of performances) console.log(`${await performance.show()}\n`);
  if (once) return;

  console.log(`The lab stays up until Ctrl-C. Its logs are in ${lab.folder}. In another terminal:\n`);
  console.log(`  export KUBECONFIG=${lab.controlPlane.kubeconfig}`);
  console.log(
    `  ${node ? `nsenter --net -t ${process.env[HOST_PID] ?? ''} ` : ''}${lab.binaries('kubectl')} get osnetconfig,osnet,osipset,keystoneapi,placementapi -A`,
  );
  if (!failOrQuit.aborted) await new Promise((resolve) => failOrQuit.addEventListener('abort', resolve));
  if (!signal.aborted) failOrQuit.throwIfAborted();
}
