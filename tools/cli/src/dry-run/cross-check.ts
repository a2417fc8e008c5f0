// The rules across objects are the controllers' own, so they are found by running those on the files alone.
import { ControlPlane } from '@plinth/api-director';
import {
  complete,
  ConfigMap,
  type KubeObject,
  nameOf,
  Node,
  Secret,
  secretValue,
} from '@plinth/api-kubernetes';
import { Vino } from '@plinth/api-vino';
import { type Cause, sentenceOf } from '@plinth/conditions';
import { isMarker, stampedState } from '@plinth/runtime';
import { parseTemplate, TemplateError } from '@plinth/templating';
import { AGENT_IMAGES, TEMPLATE_NOT_PARSED } from '@plinth/vino-bmh';
import type { AppFlags } from '../cluster/app-flags';
import { keyOf, resourceOf } from '../kinds';
import { type Manifest, problemIn } from '../manifests/load';
import type { Problem } from '../manifests/parse';
import { parsePath, type Path } from '../paths';
import { withoutStamps } from '../stamps';
import { awaits, type Branch, flatten, ownCauses, treeOf } from '../tree';
import { dryRun } from './dry-run';
import { World } from './world';

const PLAIN_DAEMON_SET = JSON.stringify({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  spec: { template: { spec: { containers: [{ name: 'any', image: 'any' }] } } },
});

/** A node for each Vino, and the agent or the DaemonSet that it names, so that its templates are rendered for real hosts. */
function hypervisors(objects: readonly KubeObject[], flags: AppFlags): KubeObject[] {
  const runtime = flags.get('vino-bmh')?.get('runtime-namespace') ?? 'vino-system';
  return objects.filter(Vino.is).flatMap(({ metadata, spec }, index) => {
    const { name, namespace = metadata.namespace } = spec.daemonSetOptions?.namespacedName ?? {};
    const node = {
      metadata: { name: `node-${index}`, labels: spec.nodeSelector?.matchLabels },
      status: { addresses: [{ type: 'InternalIP', address: '192.0.2.1' }] },
    };
    const pods: Omit<ConfigMap, 'apiVersion' | 'kind'> = name
      ? { metadata: { namespace, name }, data: { template: PLAIN_DAEMON_SET } }
      : { metadata: { namespace: runtime, name: AGENT_IMAGES }, data: { agent: 'any', libvirt: 'any' } };
    return [complete(Node, node), complete(ConfigMap, pods)];
  });
}

/** Drops a control plane's references and gives a Vino a password. Otherwise each would only wait, and go unchecked. */
function withoutMissingInputs(manifest: Manifest): Manifest {
  const { object } = manifest;
  if (Vino.is(object)) {
    const spec = { ...object.spec, bmcCredentials: { password: 'assumed', ...object.spec.bmcCredentials } };
    return { ...manifest, object: complete(Vino, { ...object, spec }) };
  }
  if (!ControlPlane.is(object)) return manifest;
  const spec = { ...object.spec, passwordSecret: undefined, idmSecret: undefined, caConfigMap: undefined };
  return { ...manifest, object: complete(ControlPlane, { ...object, spec }) };
}

/** An export would only wait for its Secrets and nodes. So it is checked as a first install, without its state. */
function asFirstInstall(manifests: readonly Manifest[]): Manifest[] {
  const state = new Set(
    manifests.flatMap(({ object }) => stampedState(object)).map(({ kind, name }) => `${kind} ${name}`),
  );
  const isState = (object: KubeObject) => isMarker(object) || state.has(nameOf(object));
  return manifests
    .filter(({ object }) => !isState(object))
    .map((manifest) => ({ ...manifest, object: withoutStamps(manifest.object) }));
}

function inTemplate({ file, lineOf, object }: Manifest, line: number, message: string): Problem {
  // Only a block of text has lines of its own in the file.
  const block = lineOf(['stringData', 'template']);
  const encoded = lineOf(['data', 'template']);
  const isBlock = block > lineOf(['stringData']);
  return {
    file,
    line: isBlock ? block + line : encoded,
    object: nameOf(object),
    field: `${isBlock ? 'stringData' : 'data'}.template`,
    message,
  };
}

/** A Vino reports only its first broken template. */
function syntaxErrors(manifests: readonly Manifest[]): Problem[] {
  const named = manifests
    .map(({ object }) => object)
    .filter(Vino.is)
    .flatMap(({ metadata, spec }) =>
      (spec.nodes ?? []).map(
        ({ networkDataTemplate: ref }) =>
          `${ref?.namespace || (metadata.namespace ?? '')}/${ref?.name ?? ''}`,
      ),
    );
  return manifests.flatMap((manifest) => {
    const { object } = manifest;
    if (!Secret.is(object) || !named.includes(`${object.metadata.namespace ?? ''}/${object.metadata.name}`))
      return [];
    try {
      parseTemplate(object.metadata.name, Buffer.from(secretValue(object, 'template') ?? ''));
      return [];
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      return inTemplate(
        manifest,
        error.line,
        `the template cannot be parsed: line ${error.line}, column ${error.column}: ${error.reason}`,
      );
    }
  });
}

/** Where in the files a cause of `reporter` is. `manifest` is the reporter's, or else that of its nearest owner. */
function locate(
  cause: Cause,
  reporter: KubeObject,
  manifest: Manifest,
  manifests: readonly Manifest[],
): Problem[] {
  const { reason, field, line } = cause;
  const template = manifests.find(({ object }) => awaits(cause, reporter, object));
  // `syntaxErrors` has already found a template that cannot be parsed.
  if (template && line !== undefined)
    return reason === TEMPLATE_NOT_PARSED ? [] : [inTemplate(template, line, cause.cause)];
  const path: Path = field && keyOf(reporter) === keyOf(manifest.object) ? parsePath(field) : ['spec'];
  return [problemIn(manifest, { path, message: sentenceOf(cause) })];
}

/** What would stall these objects whatever else the cluster holds. What is merely absent from the files is no fault. */
export async function crossCheck(manifests: readonly Manifest[], flags: AppFlags): Promise<Problem[]> {
  const world = new World(undefined);
  for (const object of hypervisors(
    manifests.map((manifest) => manifest.object),
    flags,
  ))
    world.put(object);
  await dryRun(asFirstInstall(manifests).map(withoutMissingInputs), world, flags);

  const roots = treeOf(world.all().filter(resourceOf));
  const all = flatten(roots);
  const given = new Map(manifests.map((manifest) => [keyOf(manifest.object), manifest]));
  const problemsOf = (branch: Branch, above: Manifest | undefined): Problem[] => {
    const manifest = given.get(keyOf(branch.object)) ?? above;
    const faults = branch.state === 'Stalled' ? ownCauses(branch, all) : [];
    const own = manifest ? faults.flatMap((cause) => locate(cause, branch.object, manifest, manifests)) : [];
    return [...own, ...branch.children.flatMap((child) => problemsOf(child, manifest))];
  };
  const problems = [...syntaxErrors(manifests), ...roots.flatMap((root) => problemsOf(root, undefined))];
  return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}
