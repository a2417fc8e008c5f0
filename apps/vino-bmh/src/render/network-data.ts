import { own } from '@plinth/api-kubernetes';
import { withoutSecrets } from '@plinth/runtime';
import { Budget, LIMITS, parseTemplate, type Template, TemplateError } from '@plinth/templating';
import type { Inputs } from '../gather';
import type { Addressing } from '../ledger/addressing';
import { postpone, refuse } from '../refusal';
import {
  checkPermitted,
  networkTemplateRef,
  networkTemplateRefs,
  showRef,
  TEMPLATE_KEY,
} from '../spec/references';
import { templateData } from './template-data';

/** Rendering holds up every other Vino, so all the hosts of one share a limit. */
const STEPS_PER_VINO = 2_000_000;

/** The network data of each host that has a template, by the host's name. One broken template refuses them all. */
export function renderNetworkData(sites: readonly Addressing[], inputs: Inputs): ReadonlyMap<string, Buffer> {
  const { vino } = inputs;
  const templates = parseTemplates(inputs);
  const budget = new Budget(STEPS_PER_VINO, 'all the hosts of a Vino');
  const rendered = new Map<string, Buffer>();
  for (const { networks, hosts } of sites) {
    for (const host of hosts) {
      const ref = networkTemplateRef(vino, host.vm.set.spec);
      const template = ref && templates.get(showRef(ref));
      if (!template) continue;
      const render = () => template.render(templateData(vino, networks, host), budget);
      rendered.set(host.name, refusing(render, `cannot be rendered for host ${host.name}`));
    }
  }
  return rendered;
}

function parseTemplates(inputs: Inputs): Map<string, Template> {
  const { vino, settings, networkTemplates } = inputs;
  const templates = new Map<string, Template>();
  // `fail .VNCPassword` must not put the password in a status.
  const redact = (reason: string) => withoutSecrets(reason, [vino.spec.bmcCredentials.password ?? '']);
  let bytes = 0;
  for (const ref of networkTemplateRefs(vino)) {
    const name = showRef(ref);
    checkPermitted('Secret', ref, vino, settings);
    const secret =
      networkTemplates.find(({ metadata }) => showRef(metadata) === name) ??
      postpone(`Secret ${name}, a network-data template, does not exist. Create it`);
    const source = Buffer.from(
      own(secret.data, TEMPLATE_KEY) ?? refuse(`Secret ${name} has no key "${TEMPLATE_KEY}"`),
      'base64',
    );
    // Parsing counts no steps, so only its input bounds it.
    bytes += source.length;
    if (bytes > LIMITS.sourceBytes)
      refuse(
        `with Secret ${name}, the Vino's network-data templates are longer than ${LIMITS.sourceBytes} bytes in all`,
      );
    templates.set(
      name,
      refusing(() => parseTemplate(name, source, redact), 'cannot be parsed'),
    );
  }
  return templates;
}

function refusing<T>(task: () => T, what: string): T {
  try {
    return task();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const { template, line, column, reason } = error;
    return refuse(`the template in Secret ${template} ${what}: line ${line}, column ${column}: ${reason}`);
  }
}
