import { execFileSync } from 'node:child_process';
import { condaTool } from '@plinth/lab';
import { type App, identityOf } from '@plinth/runtime';
import { type Document, parseAllDocuments } from 'yaml';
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
        'vino-bmh.createRuntimeNamespace=false',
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
      const documents = [...parseAllDocuments(rendered)];
      const isForAgent = (document: Document) =>
        String(document.getIn(['metadata', 'name'])).endsWith('vino-agent');
      const objectsIn = (some: readonly Document[]) => some.map((document): unknown => document.toJS());
      const ofAgent = objectsIn(documents.filter(isForAgent));
      const objects = objectsIn(documents.filter((document) => !isForAgent(document)));
      const home = {
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
      };
      const kustomization = {
        apiVersion: 'kustomize.config.k8s.io/v1beta1',
        kind: 'Kustomization',
        resources: ['controller.yaml', ...(ofAgent.length > 0 ? ['agent.yaml'] : [])],
      };
      return [
        [`deploy/${app.name}/controller.yaml`, toYaml(home, ...objects)],
        [`deploy/${app.name}/kustomization.yaml`, toYaml(kustomization)],
        ...(ofAgent.length > 0 ? [[`deploy/${app.name}/agent.yaml`, toYaml(...ofAgent)] as const] : []),
      ];
    }),
  );
}
