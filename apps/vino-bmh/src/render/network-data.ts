import { own, rememberedBeside } from '@plinth/api-kubernetes';
import { Budget, LIMITS, parseTemplate, type Template, TemplateError } from '@plinth/templating';
import type { Inputs } from '../gather';
import type { Addressing } from '../ledger/addressing';
import { credentialsNameOf, stemOf } from '../names';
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

/** All that the rendering reads. */
interface Material extends Pick<Inputs, 'vino' | 'settings' | 'networkTemplates'> {
  readonly sites: readonly Pick<Addressing, 'networks' | 'hosts'>[];
}

const renderedFor = rememberedBeside(renderAll);

/** The network data of each host that has a template, by the host's name. One broken template refuses them all. */
export function renderNetworkData(
  addressings: readonly Addressing[],
  { vino, settings, networkTemplates, secrets }: Inputs,
): ReadonlyMap<string, Buffer> {
  const { apiVersion, kind, metadata, spec } = vino;
  // The Vino itself is replaced by each status that is written. Its Secret stays.
  return renderedFor(secrets.get(credentialsNameOf(stemOf(vino))) ?? vino, {
    vino: { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace }, spec },
    sites: addressings.map(({ networks, hosts }) => ({ networks, hosts })),
    ...{ settings, networkTemplates },
  });
}

function renderAll(material: Material): ReadonlyMap<string, Buffer> {
  const { vino, sites } = material;
  const templates = parseTemplates(material);
  const budget = new Budget(STEPS_PER_VINO, 'all the hosts of a Vino');
  const rendered = new Map<string, Buffer>();
  for (const { networks, hosts } of sites) {
    for (const host of hosts) {
      const ref = networkTemplateRef(vino, host.vm.set.spec);
      const template = ref && templates.get(showRef(ref));
      if (!template) continue;
      const render = () => template.render(templateData(vino, networks, host), budget);
      rendered.set(host.name, refusing(render, `cannot be rendered for host ${host.name}`, material));
    }
  }
  return rendered;
}

function parseTemplates(material: Material): Map<string, Template> {
  const { vino, settings, networkTemplates } = material;
  const templates = new Map<string, Template>();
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
      refusing(() => parseTemplate(name, source), 'cannot be parsed', material),
    );
  }
  return templates;
}

function refusing<T>(task: () => T, what: string, { vino }: Material): T {
  try {
    return task();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const { template, line, column, reason } = error;
    // `fail .VNCPassword` must not put the password in a status.
    const { password } = vino.spec.bmcCredentials;
    const cause = password ? reason.replaceAll(password, '[redacted]') : reason;
    return refuse(`the template in Secret ${template} ${what}: line ${line}, column ${column}: ${cause}`);
  }
}
