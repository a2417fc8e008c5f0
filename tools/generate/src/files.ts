import {
  BaremetalSet,
  Client,
  ControlPlane,
  IpSet,
  MacAddress,
  Net,
  NetAttachment,
  NetConfig,
  VmSet,
} from '@plinth/api-director';
import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { type Resource, toCrd, toReference } from '@plinth/api-schema';
import { keystone } from '@plinth/keystone';
import { netconfig } from '@plinth/netconfig';
import { type App, identityOf, leasePermissions, permissionsOf, type PolicyRule } from '@plinth/runtime';
import { stringify } from 'yaml';

/** Folders that hold nothing but generated files. */
export const GENERATED_FOLDERS = ['deploy/crds', 'deploy/rbac', 'docs/reference'];

/** Each kind, under the app that reconciles it. */
const RESOURCES: Record<string, readonly Resource[]> = {
  netconfig: [NetConfig, IpSet, Net, NetAttachment, MacAddress],
  controlplane: [ControlPlane, VmSet, BaremetalSet, Client],
  keystone: [KeystoneApi, KeystoneService, KeystoneEndpoint],
};

const APPS = [netconfig, keystone];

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
  for (const [app, resources] of Object.entries(RESOURCES)) {
    for (const resource of resources) {
      files.set(`deploy/crds/${app}/${resource.group}_${resource.plural}.yaml`, toYaml(toCrd(resource)));
      files.set(
        `docs/reference/${resource.group}/${resource.kind.toLowerCase()}.md`,
        `<!-- ${NOTICE} -->\n\n${toReference(resource)}`,
      );
    }
  }
  for (const app of APPS) files.set(`deploy/rbac/${app.name}.yaml`, toYaml(...roles(app)));
  return files;
}
