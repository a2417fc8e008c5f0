import { toCrd, toReference } from '@plinth/api-schema';
import { type App, identityOf, leasePermissions, permissionsOf, type PolicyRule } from '@plinth/runtime';
import { stringify } from 'yaml';
import { controlplane } from './apps/controlplane';
import { keystone } from './apps/keystone';
import { netconfig } from './apps/netconfig';
import { placement } from './apps/placement';
import { vinoBmh } from './apps/vino-bmh';

/** Folders that hold nothing but generated files. */
export const GENERATED_FOLDERS = ['deploy/crds', 'deploy/optional-crds', 'deploy/rbac', 'docs/reference'];

const PRODUCTS = [netconfig, controlplane, keystone, placement, vinoBmh];

const NOTICE = 'Written by `npm run generate`. Change the source, not this file.';

// YAML 1.1 quotes words like `on`, which kubectl would read as booleans.
const toYaml = (...documents: object[]) =>
  `# ${NOTICE}\n${documents.map((document) => stringify(document, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 })).join('---\n')}`;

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

/** The content of each generated file, by path. */
export function generatedFiles(): Map<string, string> {
  const files = new Map<string, string>();
  for (const { name, app, resources, optionalResources = [] } of PRODUCTS) {
    for (const resource of [...resources, ...optionalResources]) {
      const folder = resources.includes(resource) ? `deploy/crds/${name}` : 'deploy/optional-crds';
      files.set(`${folder}/${resource.group}_${resource.plural}.yaml`, toYaml(toCrd(resource)));
      files.set(
        `docs/reference/${resource.group}/${resource.kind.toLowerCase()}.md`,
        `<!-- ${NOTICE} -->\n\n${toReference(resource)}`,
      );
    }
    if (app) files.set(`deploy/rbac/${name}.yaml`, toYaml(...roles(app)));
  }
  return files;
}
