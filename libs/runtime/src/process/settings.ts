import { isNamespaceName } from '@plinth/api-kubernetes';
import { Command } from 'commander';
import { messageOf } from '../client/errors';
import type { App, Flag } from '../plan/app';
import { LOG_LEVELS } from './log';

/** The command line or the environment is wrong. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

export interface Settings {
  readonly listen: { readonly host: string; readonly port: number };
  /** Empty means all. */
  readonly namespaces: readonly string[];
  readonly leaseNamespace: string | undefined;
  readonly concurrency: number;
  readonly shards: number;
  readonly logLevel: string;
  /** Every flag that has a value, the app's own included. */
  readonly flags: ReadonlyMap<string, string>;
}

export const COMMON_FLAGS: Record<string, Flag> = {
  listen: {
    value: 'host:port',
    description: 'Where to serve /healthz, /readyz and /metrics',
    default: '0.0.0.0:8080',
  },
  namespaces: {
    value: 'a,b',
    description: 'The namespaces to manage (default all)',
    aliases: ['WATCH_NAMESPACE'],
  },
  'lease-namespace': {
    value: 'name',
    description: "Where the Lease is (default the pod's namespace, else default)",
  },
  concurrency: {
    value: 'n',
    description: 'How many objects of one kind are reconciled at once',
    default: '16',
  },
  shards: {
    value: 'n',
    description: 'How many parts the namespaces fall into, for the replicas to share',
    default: '4',
  },
  'log-level': { value: 'level', description: `One of ${LOG_LEVELS.join(', ')}`, default: 'info' },
};

const ONE_SHARD: Flag = { value: 'n', description: 'This app has one shard', default: '1' };
const MAX_SHARDS = 32;

/** The common flags and the app's own. */
export const flagsOf = (app: Program) =>
  Object.entries({ ...COMMON_FLAGS, ...(app.isUnsharded && { shards: ONE_SHARD }), ...app.flags });

const variableFor = (flag: string) => `PLINTH_${flag.toUpperCase().replace(/[-.]/g, '_')}`;

/** What a command line is parsed for. */
export type Program = Pick<App, 'name' | 'summary' | 'flags' | 'isUnsharded'>;

function commandOf(app: Program): Command {
  const command = new Command(app.name)
    .description(`${app.name} ${app.summary}`)
    .helpOption(false)
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  for (const [name, flag] of flagsOf(app)) {
    const fallback = flag.default ? ` (default ${flag.default})` : '';
    const aliases = flag.aliases ? `; also ${flag.aliases.join(', ')}` : '';
    command.option(`--${name} <${flag.value}>`, flag.description + fallback + aliases);
  }
  return command.option('-h, --help', 'Print this text').option('--version', 'Print the version');
}

export const helpText = (app: Program): string =>
  [
    commandOf(app).configureHelp({ helpWidth: 120 }).helpInformation(),
    `A flag with a value can also be set in the environment, as in ${variableFor('log-level')}=debug.`,
    'The cluster is the one in KUBECONFIG, or the one that the pod runs in.',
  ].join('\n');

/** A flag wins over its `PLINTH_` variable, which wins over an original's variable. */
export function parseSettings(
  app: Program,
  args: readonly string[],
  env: Readonly<Record<string, string | undefined>>,
): Settings | 'help' | 'version' {
  const given = parseFlags(app, args);
  if (given.get('help')) return 'help';
  if (given.get('version')) return 'version';
  const flags = new Map<string, string>();
  for (const [name, flag] of flagsOf(app)) {
    const fromEnvironment = [variableFor(name), ...(flag.aliases ?? [])]
      .map((variable) => env[variable])
      .find(Boolean);
    const value = given.get(name) ?? fromEnvironment ?? flag.default;
    if (typeof value === 'string') flags.set(name, value);
  }

  function read<T>(name: string, expected: string, parse: (text: string) => T | undefined): T {
    const text = flags.get(name) ?? '';
    const value = parse(text);
    if (value === undefined)
      throw new UsageError(`--${name} (${variableFor(name)}) must be ${expected}, not "${text}"`);
    return value;
  }

  const maxShards = app.isUnsharded ? 1 : MAX_SHARDS;
  return {
    shards: read('shards', maxShards === 1 ? '1' : `a whole number from 1 to ${maxShards}`, (text) =>
      wholeNumber(text, maxShards),
    ),
    listen: read('listen', 'host:port', parseListen),
    namespaces: read('namespaces', 'names of namespaces, separated by commas', parseNamespaces),
    leaseNamespace:
      read('lease-namespace', 'the name of a namespace', (text) =>
        !text || isNamespaceName(text) ? text : undefined,
      ) || undefined,
    concurrency: read('concurrency', 'a whole number from 1 to 999', (text) => wholeNumber(text, 999)),
    logLevel: read('log-level', `one of ${LOG_LEVELS.join(', ')}`, (text) =>
      LOG_LEVELS.find((level) => level === text),
    ),
    flags,
  };
}

/** By the flag's name. */
function parseFlags(app: Program, args: readonly string[]): Map<string, unknown> {
  const command = commandOf(app);
  try {
    command.parse(args, { from: 'user' });
  } catch (error) {
    throw new UsageError(messageOf(error).replace(/^error: /, ''));
  }
  return new Map(
    command.options.map((option) => [option.name(), command.getOptionValue(option.attributeName())]),
  );
}

const wholeNumber = (text: string, max: number) =>
  /^[1-9]\d*$/.test(text) && Number(text) <= max ? Number(text) : undefined;

function parseListen(text: string): Settings['listen'] | undefined {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^:]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535) return undefined;
  return { host: bracketed ?? (plain || '0.0.0.0'), port: Number(port) };
}

function parseNamespaces(text: string): string[] | undefined {
  if (!text.trim()) return [];
  const names = text.split(',').map((name) => name.trim());
  return names.every(isNamespaceName) ? [...new Set(names)] : undefined;
}
