import { appFlags } from '../cluster/app-flags';
import { type Cluster, type ClusterOptions, withCluster } from '../cluster/connect';
import { CommandError } from '../errors';
import { load } from '../manifests/load';
import type { Problem } from '../manifests/parse';
import { readSources } from '../manifests/sources';
import { showChange, SIGNS } from '../output/changes';
import { columns, count, print, printable, section } from '../output/print';
import { inFileOrder, showProblem } from '../output/problems';
import { type Forecast, forecastOf } from '../dry-run/outcome';
import { dryRun } from '../dry-run/dry-run';
import { World } from '../dry-run/world';
import type { FileOptions } from './validate';

type Options = FileOptions & ClusterOptions & { readonly offline?: boolean };

function showForecast({ addresses, objects, restarts, notReady, assumptions }: Forecast): string[] {
  const rows = columns(
    addresses.map(({ action, network, host, ip, mac }) => [
      network,
      host,
      ip ?? '',
      mac ?? (ip ? '' : 'a random MAC'),
      action === 'preserve' ? 'kept for its return' : '',
    ]),
  );
  const tally = (action: string) =>
    [...objects, ...addresses].filter((each) => each.action === action).length;
  return [
    ...section(
      'Addresses',
      addresses.map(({ action }, index) => `${SIGNS[action]} ${rows[index] ?? ''}`),
    ),
    ...section('Objects', objects.flatMap(showChange)),
    ...section('Pods that restart', restarts),
    ...section(
      'Not ready afterwards',
      notReady.map(({ object, message }) => `${object}: ${printable(message)}`),
    ),
    ...section('Assuming that', assumptions),
    objects.length === 0
      ? 'No change.'
      : `${count(tally('create'), 'object')} to create, ${tally('change')} to change, ${tally('delete')} to delete; ${count(tally('issue'), 'address')} to issue, ${tally('free')} to free.`,
  ];
}

function refuse(problems: readonly Problem[]): void {
  if (problems.length > 0)
    throw new CommandError(
      `the API server would refuse these files:\n${inFileOrder(problems).map(showProblem).join('\n')}`,
    );
}

async function planOn(
  cluster: Cluster | undefined,
  { filename, namespace, appFlag = [], output }: Options,
): Promise<number> {
  const { manifests, problems } = load(
    await readSources(filename),
    cluster?.namespace ?? namespace ?? 'default',
  );
  refuse(problems);
  if (manifests.length === 0) throw new CommandError('the files hold no object that any app reads');
  const { flags, guessed } = await appFlags(cluster, appFlag);
  const run = await dryRun(manifests, new World(cluster), flags, cluster?.server);
  refuse(run.refusals);

  const found = forecastOf(run);
  const premises = [
    ...(cluster ? [] : ['the cluster has every API, and no node or other object']),
    ...(guessed.length > 0
      ? [`these run with their default flags, which --app-flag changes: ${guessed.join(', ')}`]
      : []),
  ];
  const forecast = { ...found, assumptions: [...premises, ...found.assumptions] };
  print(output, forecast, () => showForecast(forecast));
  return forecast.objects.length > 0 ? 1 : 0;
}

/** Exits 0 if nothing would change, and 1 if something would. */
export const plan = (options: Options): Promise<number> =>
  options.offline ? planOn(undefined, options) : withCluster(options, (cluster) => planOn(cluster, options));
