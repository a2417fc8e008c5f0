// The flags of several apps in one process. A common flag holds for all, and one with an app's prefix for that app.
import type { App } from '../plan/app';
import { COMMON_FLAGS, flagsOf, type Program, parseSettings, type Settings, UsageError } from './settings';

/** The process has one port. */
const prefixable = (app: App) => flagsOf(app).filter(([name]) => name !== 'listen');

export const combinedProgram = (apps: readonly App[]): Program => ({
  name: `plinth run ${apps.map(({ name }) => name).join(' ')}`,
  summary: 'runs these apps in one process',
  flags: Object.fromEntries(
    apps.flatMap((app) =>
      prefixable(app).map(([name, flag]) => [
        `${app.name}.${name}`,
        Object.hasOwn(COMMON_FLAGS, name)
          ? { value: flag.value, description: `--${name} for ${app.name} alone` }
          : flag,
      ]),
    ),
  ),
});

/** One app's settings, from those of `combinedProgram`. */
export function settingsWithin({ flags }: Settings, app: App): Settings {
  const args = prefixable(app).flatMap(([name]) => {
    const isInherited = Object.hasOwn(COMMON_FLAGS, name) && !(name === 'shards' && app.isUnsharded);
    const value = flags.get(`${app.name}.${name}`) ?? (isInherited ? flags.get(name) : undefined);
    return value === undefined ? [] : `--${name}=${value}`;
  });
  const settings = withPrefix(app, () => parseSettings(app, args, {}));
  if (typeof settings === 'string') throw new Error(`--${settings} is not a flag of one app`);
  withPrefix(app, () => app.assemble(settings.flags));
  return settings;
}

/** Makes a usage error name the flag as it was typed. */
function withPrefix<T>({ name }: App, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.message.replace(/--([\w-]+)(?: \(PLINTH_\w+\))?/, `--${name}.$1`));
  }
}
