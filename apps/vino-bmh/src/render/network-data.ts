import { type ObjectRef, own, Secret } from '@plinth/api-kubernetes';
import { type AwaitedObject, type Outcome, type Result, stalled, waiting } from '@plinth/conditions';
import { withoutSecrets, type Sliced } from '@plinth/runtime';
import { Budget, LIMITS, parseTemplate, type Template, TemplateError } from '@plinth/templating';
import type { Inputs } from '../inputs';
import type { Addressing } from '../ledger/addressing';
import {
  networkTemplateRef,
  networkTemplateRefs,
  permissionProblem,
  showRef,
  TEMPLATE_KEY,
} from '../spec/references';
import { templateData } from './template-data';

export const TEMPLATE_NOT_PARSED = 'TemplateNotParsed';

/** Each pass renders every host, so all the hosts of a Vino share a limit. */
const STEPS_PER_VINO = 2_000_000;

/** The network data of each host that has a template, by the host's name. One broken template refuses them all. */
export function* renderNetworkData(
  sites: readonly Addressing[],
  inputs: Inputs,
): Sliced<Result<ReadonlyMap<string, Buffer>>> {
  const { vino } = inputs;
  const templates = parseTemplates(inputs);
  if (templates.problem) return templates;
  const budget = new Budget(STEPS_PER_VINO, 'all the hosts of a Vino');
  const rendered = new Map<string, Buffer>();
  for (const { networks, hosts } of sites) {
    for (const host of hosts) {
      const ref = networkTemplateRef(vino, host.vm.set.spec);
      const template = ref && templates.value.get(showRef(ref));
      if (!template) continue;
      yield;
      try {
        rendered.set(host.name, template.render(templateData(vino, networks, host), budget));
      } catch (error) {
        return {
          problem: templateProblem(
            error,
            ref,
            'TemplateNotRendered',
            `cannot be rendered for host ${host.name}`,
          ),
        };
      }
    }
  }
  return { value: rendered };
}

function parseTemplates(inputs: Inputs): Result<Map<string, Template>> {
  const { vino } = inputs;
  const templates = new Map<string, Template>();
  // `fail .VNCPassword` must not put the password in a status.
  const redact = (reason: string) => withoutSecrets(reason, [vino.spec.bmcCredentials.password ?? '']);
  let bytes = 0;
  for (const ref of networkTemplateRefs(vino)) {
    const name = showRef(ref);
    const source = sourceOf(ref, inputs);
    if (source.problem) return source;
    // Parsing counts no steps, so only its input bounds it.
    bytes += source.value.length;
    if (bytes > LIMITS.sourceBytes) {
      const cause = `with Secret ${name}, the Vino's network-data templates are longer than ${LIMITS.sourceBytes} bytes in all`;
      return { problem: stalled('TooLarge', cause, { awaited: secretAt(ref) }) };
    }
    try {
      templates.set(name, parseTemplate(name, source.value, redact));
    } catch (error) {
      return { problem: templateProblem(error, ref, TEMPLATE_NOT_PARSED, 'cannot be parsed') };
    }
  }
  return { value: templates };
}

const secretAt = (ref: ObjectRef): AwaitedObject => ({ kind: Secret.kind, ...ref });

function sourceOf(ref: Required<ObjectRef>, { vino, settings, networkTemplates }: Inputs): Result<Buffer> {
  const problem = permissionProblem(Secret.kind, ref, vino, settings);
  if (problem) return { problem };
  const name = showRef(ref);
  const awaited = secretAt(ref);
  const secret = networkTemplates.find(({ metadata }) => showRef(metadata) === name);
  if (!secret) {
    const cause = `Secret ${name}, a network-data template, does not exist`;
    return { problem: waiting('TemplateNotFound', cause, { remedy: 'create it', awaited }) };
  }
  const encoded = own(secret.data, TEMPLATE_KEY);
  if (encoded === undefined)
    return {
      problem: stalled('InvalidTemplate', `Secret ${name} has no key "${TEMPLATE_KEY}"`, { awaited }),
    };
  return { value: Buffer.from(encoded, 'base64') };
}

/** Throws `error` again unless it is the template's fault. */
function templateProblem(error: unknown, ref: ObjectRef, reason: string, what: string): Outcome {
  if (!(error instanceof TemplateError)) throw error;
  const { line, column } = error;
  const place = `line ${line}, column ${column}`;
  return stalled(reason, `the template in Secret ${showRef(ref)} ${what}: ${place}: ${error.reason}`, {
    remedy: `correct ${place} of the key "${TEMPLATE_KEY}" in Secret ${showRef(ref)}`,
    awaited: secretAt(ref),
    line,
  });
}
