import { isNamespaceName } from '@plinth/api-kubernetes';
import { APPS } from './apps';
import { runApps, version, type App } from '@plinth/runtime';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { SCRIPTS } from './commands/completion';
import { crds, lab } from './commands/package';
import { CommandError } from './errors';
import { suggestion } from './suggest';

const repeated = (value: string, earlier: readonly string[] = []) => [...earlier, value];

function namespaceName(text: string): string {
  if (isNamespaceName(text)) return text;
  throw new InvalidArgumentError('That is not the name of a namespace.');
}

function seconds(text: string): number {
  const [, minutes, rest] = /^(?=.)(?:(\d+)m)?(?:(\d+)s?)?$/.exec(text) ?? [];
  if (minutes === undefined && rest === undefined)
    throw new InvalidArgumentError('Write it like 90s or 10m.');
  return Number(minutes ?? 0) * 60 + Number(rest ?? 0);
}

const OPTIONS = {
  files: () => [
    new Option('-f, --filename <path>', 'a file, a folder, or - for standard input; can be repeated')
      .argParser(repeated)
      .makeOptionMandatory(),
    new Option('-R, --recursive', 'accepted as kubectl takes it; folders are always read in depth'),
  ],
  apps: () => [
    new Option('--app-flag <app.flag=value>', 'a flag that an app runs with; can be repeated').argParser(
      repeated,
    ),
  ],
  namespace: () => [
    new Option('-n, --namespace <name>', 'the namespace, where none is named').argParser(namespaceName),
  ],
  everywhere: () => [new Option('-A, --all-namespaces', 'look in every namespace')],
  cluster: () => [
    new Option('--context <name>', "the kubeconfig's context to use"),
    new Option('--kubeconfig <path>', 'the kubeconfig to use'),
  ],
};

const output = (...formats: string[]) =>
  new Option('-o, --output <format>', 'how to print the result').choices(formats).default(formats[0]);

const appArgument = (name: string) => new Argument(name).choices(APPS.map((app) => app.name));

/** `plinth run` stays up for months, and should not hold the other commands in memory. */
const onDemand =
  <Args extends unknown[]>(load: () => Promise<(...args: Args) => number | Promise<number>>) =>
  async (...args: Args) =>
    (await load())(...args);

function appNamed(name: string): App {
  const app = APPS.find((each) => each.name === name);
  if (app) return app;
  const names = APPS.map((each) => each.name);
  throw new CommandError(
    `there is no app ${name}${suggestion(name, names) || `; the apps are ${names.join(', ')}`}`,
  );
}

/** The command line. `finish` is given each command's exit code. */
export function createProgram(name: string, finish: (code: number) => void): Command {
  const program = new Command(name)
    .description("Check and preview Plinth's manifests before applying them, and see why something is stuck.")
    .version(version, '--version')
    .enablePositionalOptions()
    .exitOverride();
  function command(
    usage: string,
    description: string,
    groups: readonly (keyof typeof OPTIONS)[],
    examples: readonly string[],
  ): Command {
    const added = program
      .command(usage)
      .summary(description.split('. ')[0] ?? '')
      .description(description);
    for (const option of groups.flatMap((group) => OPTIONS[group]())) added.addOption(option);
    return added.addHelpText(
      'after',
      `\nExamples:\n${examples.map((example) => `  ${example.replaceAll('%', name)}`).join('\n')}`,
    );
  }
  const exiting =
    <Args extends unknown[]>(run: (...args: Args) => number | Promise<number>) =>
    async (...args: Args) =>
      finish(await run(...args));

  command(
    'validate',
    'Check files without a cluster. Exits 0 if they are valid, 1 if not, and 2 on misuse.',
    ['files', 'apps', 'namespace'],
    ['% validate -f cloud/', 'kustomize build . | % validate -f -'],
  )
    .addOption(output('text', 'json', 'yaml'))
    .action(exiting(onDemand(async () => (await import('./commands/validate')).validate)));
  command(
    'plan',
    'Show what applying files would do, and write nothing. Exits 0 for no change, 1 for changes, and 2 on an error.',
    ['files', 'apps', 'namespace', 'cluster'],
    ['% plan -f cloud/', '% plan --offline -f cloud/ -o yaml'],
  )
    .option('--offline', 'plan against an empty cluster')
    .addOption(output('text', 'json', 'yaml'))
    .action(exiting(onDemand(async () => (await import('./commands/plan')).plan)));
  command(
    'status',
    'Show what is not ready, why, and what to do. Exits 0 only if everything is ready.',
    ['namespace', 'everywhere', 'cluster'],
    ['% status -n openstack', '% status -A --wait --timeout 20m'],
  )
    .option('--wait', 'show progress until everything is ready')
    .addOption(new Option('--timeout <time>', 'how long --wait waits').argParser(seconds).default(600, '10m'))
    .addOption(output('text', 'json', 'yaml'))
    .action(exiting(onDemand(async () => (await import('./commands/status')).status)));
  command(
    'addresses [address]',
    'List hosts by network, or say who holds an IP or MAC address. Exits 1 if nobody does.',
    ['namespace', 'everywhere', 'cluster'],
    ['% addresses -n openstack', '% addresses -A 172.17.0.12', '% addresses -A -o csv > addresses.csv'],
  )
    .addOption(output('text', 'json', 'yaml', 'csv'))
    .action(exiting(onDemand(async () => (await import('./commands/addresses')).addresses)));
  command(
    'export',
    "Write a namespace's objects and ledgers, in the order to restore them in",
    ['apps', 'namespace', 'cluster'],
    ['% export -n openstack --secrets > cloud.yaml', 'kubectl create -f cloud.yaml'],
  )
    .option('--secrets', 'include Secrets, and the keys and passwords in other objects')
    .addOption(output('yaml', 'json'))
    .action(exiting(onDemand(async () => (await import('./commands/export')).exportNamespace)));
  command(
    'takeover',
    'Show what taking over from the original operators would do, and write nothing. Exits 1 if something would be lost.',
    ['apps', 'cluster'],
    ['% takeover', '% takeover -o yaml'],
  )
    .addOption(output('text', 'json', 'yaml'))
    .action(exiting(onDemand(async () => (await import('./commands/takeover')).takeover)));
  command(
    'crds',
    'Print the CRDs of one app, or of all',
    [],
    ['% crds | kubectl apply --server-side -f -', '% crds --optional | kubectl create -f -'],
  )
    .addArgument(appArgument('[app]'))
    .option('--optional', 'print instead those that another operator may own')
    .action(exiting(crds));
  command(
    'run',
    'Run one app, or several in one process, against the cluster in KUBECONFIG',
    [],
    [
      '% run netconfig --namespaces=openstack',
      '% run keystone --help',
      '% run keystone placement --keystone.shards=1',
    ],
  )
    .addArgument(appArgument('<app>'))
    .argument('[more...]', "further apps, and then the apps' own flags")
    .passThroughOptions()
    .action((first: string, rest: string[]) => {
      const words = [first, ...rest];
      const end = words.findIndex((word) => word.startsWith('-'));
      const names = words.splice(0, end < 0 ? words.length : end);
      runApps([...new Set(names)].map(appNamed), words);
    });
  command('lab', 'Start a cluster on loopback, and run the examples on it', [], ['% lab', '% lab --once'])
    .option('--once', 'stop after printing, with exit 0 only if everything became ready')
    .option('--node', 'add a real node, with a real Keystone and Placement; needs root')
    .option('--yes', 'with --node, install system packages without asking')
    .action(exiting((options: object) => lab(Object.keys(options).map((flag) => `--${flag}`))));
  command('completion', 'Print the completion script for a shell', [], ['source <(plinth completion bash)'])
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: string) => console.log(SCRIPTS[shell]));
  return program;
}
