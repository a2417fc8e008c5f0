// Measures vino-agent beside sushy-tools, in the full lab.
import { BareMetalHost } from '@plinth/api-machines';
import { isInsideLab, runInNamespaces, startFullLab } from '@plinth/lab-node';
import { table } from '@plinth/lab-start';
import { messageOf } from '@plinth/runtime';
import { measure } from './measure';

async function main(): Promise<number> {
  const quit = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => quit.abort());
  const options = { say: console.error, signal: quit.signal };
  if (!isInsideLab()) {
    const yes = process.argv.includes('--yes');
    return runInNamespaces(process.argv, { ...options, yes, parts: ['hypervisor', 'sushy-tools'] });
  }
  const lab = await startFullLab({
    ...options,
    crds: ['deploy/crds/vino-bmh'],
    foreignKinds: [BareMetalHost],
  });
  const rows = await measure(lab, options.say, options.signal).finally(() => lab.stop());
  console.log(table([['MEASURE', 'VINO-AGENT', 'SUSHY-TOOLS'], ...rows]));
  return 0;
}

main().then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    console.error(`error: ${messageOf(error)}`);
    process.exitCode = 1;
  },
);
