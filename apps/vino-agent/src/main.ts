import {
  ApiClient,
  Connection,
  createLogger,
  kubeConfigFromEnvironment,
  LOG_LEVELS,
  messageOf,
  Transport,
  version,
} from '@plinth/runtime';
import { startAgent } from './io/agent';
import { commandOf, type Settings } from './settings';

const IDENTITY = 'plinth-vino-agent';

async function main(): Promise<void> {
  const settings = commandOf(version, LOG_LEVELS)
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .parse()
    .opts<Settings>();
  const log = createLogger('vino-agent', settings.logLevel);
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, resolve);
  });
  const transport = new Transport(new Connection(kubeConfigFromEnvironment), {
    userAgent: `${IDENTITY}/${version}`,
  });
  const stop = await startAgent(settings, new ApiClient(transport, IDENTITY), log);
  log.info({ signal: await signalled }, 'stopping');
  await stop();
}

main().then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(`vino-agent: ${messageOf(error)}`);
    process.exit(1);
  },
);
