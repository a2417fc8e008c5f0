import { parseArgs } from 'node:util';
import { Lab } from '@plinth/lab';
import { NETWORK_KINDS, SimulatedNmstate } from '@plinth/lab-network';
import { messageOf } from '@plinth/runtime';
import { addressTable } from './address-table';
import { applyExamples, EXAMPLES } from './examples';

const USAGE = `Usage: npm start [-- --once]

Starts a Kubernetes API server on loopback, runs Plinth against it, applies ${EXAMPLES},
prints the addresses that the hosts were given, and stays up until Ctrl-C.

  --once  Stop after printing. Exit 0 only if everything became ready`;

const say = (message: string) => console.error(message);

async function demonstrate(lab: Lab, once: boolean, signal: AbortSignal): Promise<void> {
  say('Starting netconfig, and a simulated nmstate');
  await SimulatedNmstate.start(lab);
  const app = await lab.startApp('netconfig');
  const failOrQuit = AbortSignal.any([signal, app.ended]);
  say(`Applying ${EXAMPLES}`);
  const configs = await applyExamples(lab, failOrQuit);
  console.log(`\n${addressTable(configs)}\n`);
  if (once) return;

  console.log(`The lab stays up until Ctrl-C. Its logs are in ${lab.folder}. In another terminal:\n`);
  console.log(`  export KUBECONFIG=${lab.controlPlane.kubeconfig}`);
  console.log(`  ${lab.binaries('kubectl')} get osnetconfig,osnet,osipset -A`);
  if (!failOrQuit.aborted) await new Promise((resolve) => failOrQuit.addEventListener('abort', resolve));
  if (!signal.aborted) app.ended.throwIfAborted();
}

function parseOptions() {
  try {
    return parseArgs({ options: { once: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } } })
      .values;
  } catch (error) {
    say(`${messageOf(error)}\n\n${USAGE}`);
    return process.exit(2);
  }
}

async function main(): Promise<number> {
  const { once = false, help } = parseOptions();
  if (help) {
    console.log(USAGE);
    return 0;
  }
  const quit = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => quit.abort());
  let lab: Lab | undefined;
  try {
    lab = await Lab.start({ crds: ['deploy/crds'], foreignKinds: NETWORK_KINDS, say, signal: quit.signal });
    await demonstrate(lab, once, quit.signal);
    return 0;
  } catch (error) {
    if (quit.signal.aborted) return 130;
    say(`error: ${messageOf(error)}`);
    return 1;
  } finally {
    await lab?.stop();
    if (lab) say('The lab is down');
  }
}

void main().then((code) => (process.exitCode = code));
