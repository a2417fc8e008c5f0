import { execFileSync } from 'node:child_process';
import { condaTool } from '@plinth/lab';
import { type App, identityOf } from '@plinth/runtime';
import { parseAllDocuments } from 'yaml';
import { toYaml } from './text';

/**
 * A kustomize base for each app, rendered from the chart as it is on disk. Each has a namespace of its own and no CRD,
 * so that `kubectl delete -k` takes nothing else with it.
 */
export async function kustomizeBases(apps: readonly App[]): Promise<Map<string, string>> {
  const helm = await condaTool('helm');
  return new Map(
    apps.flatMap((app) => {
      const namespace = identityOf(app);
      const values = [
        'crds.install=false',
        ...apps.map(({ name }) => `${name}.enabled=${String(name === app.name)}`),
      ];
      const rendered = execFileSync(
        helm,
        ['template', 'plinth', 'deploy/chart', `--namespace=${namespace}`, `--set=${values.join()}`],
        {
          encoding: 'utf8',
          stdio: 'pipe',
        },
      );
      const objects = [...parseAllDocuments(rendered)].map((document): unknown => document.toJS());
      const home = {
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
      };
      const kustomization = {
        apiVersion: 'kustomize.config.k8s.io/v1beta1',
        kind: 'Kustomization',
        resources: ['controller.yaml'],
      };
      return [
        [`deploy/${app.name}/controller.yaml`, toYaml(home, ...objects)],
        [`deploy/${app.name}/kustomization.yaml`, toYaml(kustomization)],
      ];
    }),
  );
}
