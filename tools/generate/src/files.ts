import { readdirSync } from 'node:fs';
import { toCrd, toReference } from '@plinth/api-schema';
import { APPS, PRODUCTS } from '@plinth/cli/apps';
import { type App, identityOf, leasePermissions, permissionsOf, type PolicyRule } from '@plinth/runtime';
import { factsOf, valuesSchema } from './chart';
import { NOTICE, toYaml } from './text';

/** Folders that hold nothing but generated files. */
export const GENERATED_FOLDERS = ['deploy/crds', 'deploy/optional-crds', 'deploy/rbac', 'docs/reference'];

function roles(app: App): object[] {
  const role = (name: string, rules: readonly PolicyRule[]) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name },
    rules,
  });
  return [
    role(identityOf(app), permissionsOf(app.assemble(new Map()))),
    role(`${identityOf(app)}-lease`, leasePermissions),
  ];
}

const publishedReleases = () =>
  readdirSync('deploy/images')
    .filter((name) => /^\d{4}\.\d$/.test(name))
    .sort();

/** The content of each generated file, by path. */
export function generatedFiles(): Map<string, string> {
  const files = new Map<string, string>();
  for (const { app, resources, optionalResources = [], internalResources = [] } of PRODUCTS) {
    for (const resource of [...resources, ...optionalResources, ...internalResources]) {
      const folder = optionalResources.includes(resource)
        ? 'deploy/optional-crds'
        : `deploy/crds/${app.name}`;
      files.set(`${folder}/${resource.group}_${resource.plural}.yaml`, toYaml(toCrd(resource)));
      files.set(
        `docs/reference/${resource.group}/${resource.kind.toLowerCase()}.md`,
        `<!-- ${NOTICE} -->\n\n${toReference(resource)}`,
      );
    }
    files.set(`deploy/rbac/${app.name}.yaml`, toYaml(...roles(app)));
  }
  files.set(
    'deploy/chart/files/apps.yaml',
    toYaml(Object.fromEntries(APPS.map((app) => [app.name, factsOf(app)]))),
  );
  files.set(
    'deploy/chart/values.schema.json',
    `${JSON.stringify({ $comment: NOTICE, ...valuesSchema(APPS, publishedReleases()) }, null, 2)}\n`,
  );
  return files;
}
