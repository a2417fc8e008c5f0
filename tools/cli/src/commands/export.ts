import { nameOf } from '@plinth/api-kubernetes';
import { appFlags } from '../cluster/app-flags';
import { type ClusterOptions, withCluster } from '../cluster/connect';
import { CommandError } from '../errors';
import { collect } from '../export/collect';
import { withoutInlineSecrets } from '../export/inline-secrets';
import { portable } from '../export/portable';
import { resourceOf } from '../kinds';
import { type Format, printable, toYaml } from '../output/print';
import { showPath } from '../paths';

interface Options extends ClusterOptions {
  readonly output: Format;
  readonly secrets?: boolean;
  readonly appFlag?: readonly string[];
}

export const exportNamespace = (options: Options): Promise<number> =>
  withCluster(options, async (cluster) => {
    const { secrets = false, appFlag = [], output } = options;
    const { flags } = await appFlags(cluster, appFlag);
    const { objects, notes } = await collect(cluster, secrets, flags);
    if (!objects.some(resourceOf))
      throw new CommandError(`there is no object of Plinth's kinds in namespace ${cluster.namespace}`);
    const parts = objects
      .map(portable)
      .map((object) => (secrets ? { object, removed: [] } : withoutInlineSecrets(object)));
    const items = parts.map(({ object }) => object);
    process.stdout.write(
      output === 'json'
        ? `${JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2)}\n`
        : toYaml(items),
    );

    if (!secrets)
      console.error(
        'Secrets are left out, and the keys and passwords with them. Add --secrets, or restore them from elsewhere.',
      );
    const removals = parts.flatMap(({ object, removed }) =>
      removed.map((path) => `${nameOf(object)}: a password or key in ${showPath(path)} is left out.`),
    );
    for (const note of [...removals, ...notes]) console.error(printable(note));
    return 0;
  });
