import { Connection } from '../client/connection';
import { messageOf } from '../client/errors';
import { kubeConfigFromEnvironment } from '../client/kubeconfig';
import type { App } from '../plan/app';
import { combinedProgram, settingsWithin } from './combined-settings';
import { createLogger } from './log';
import { helpText, parseSettings, UsageError, type Program } from './settings';
import { startApps } from './start-app';

/** Set by the bundler. */
declare const PLINTH_VERSION: string | undefined;
export const version = typeof PLINTH_VERSION === 'string' ? PLINTH_VERSION : 'unreleased';

/** An app's `main`. */
export const runApp = (app: App): void => runApps([app], process.argv.slice(2));

/** Exits with 0 after SIGTERM or SIGINT, 1 if it cannot start, and 2 on a usage error. */
export function runApps(apps: readonly App[], args: readonly string[]): void {
  const sole = apps.length === 1 ? apps[0] : undefined;
  const name = sole?.name ?? 'plinth';
  run(name, sole ?? combinedProgram(apps), apps, args).catch((error: unknown) => {
    const misuse = error instanceof UsageError;
    console.error(`${name}: ${messageOf(error)}${misuse ? '\nSee --help.' : ''}`);
    process.exit(misuse ? 2 : 1);
  });
}

async function run(
  name: string,
  program: Program,
  apps: readonly App[],
  args: readonly string[],
): Promise<void> {
  const settings = parseSettings(program, args, process.env);
  if (typeof settings === 'string') {
    console.log(settings === 'help' ? helpText(program) : `${name} ${version}`);
    return;
  }
  const log = createLogger(name, settings.logLevel);
  const members = apps.map((app) => {
    if (app === program) return { app, settings, log };
    const own = settingsWithin(settings, app);
    return { app, settings: own, log: createLogger(app.name, own.logLevel) };
  });
  const signalled = new Promise<string>((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => resolve(signal));
  });
  const running = await startApps(members, { listen: settings.listen, connection: connect(), log, version });
  log.info({ signal: await signalled }, 'stopping');
  await running.stop();
  log.info('stopped');
  // A dropped pass may still be waiting for a key or a server.
  process.exit(0);
}

function connect(): Connection {
  try {
    return new Connection(kubeConfigFromEnvironment);
  } catch (error) {
    // Only the first line: a YAML error goes on to quote the file, tokens and all.
    const [cause = ''] = messageOf(error).split('\n');
    throw new Error(
      process.env.KUBECONFIG ? `cannot use KUBECONFIG ${process.env.KUBECONFIG}: ${cause}` : cause,
      { cause: error },
    );
  }
}
