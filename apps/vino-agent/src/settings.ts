import { Command, Option } from 'commander';

export interface Settings {
  readonly node: string;
  readonly address: string;
  readonly namespace: string;
  readonly vino: string;
  readonly logLevel: string;
}

const required = (name: string, value: string, description: string) =>
  new Option(`--${name} <${value}>`, description).env(`PLINTH_${name.toUpperCase()}`).makeOptionMandatory();

/** vino-bmh sets all of these in the pod. */
export const commandOf = (version: string, logLevels: readonly string[]): Command =>
  new Command('vino-agent')
    .description("vino-agent makes a node's VMs and bridges, and serves Redfish for the VMs")
    .version(`vino-agent ${version}`, '--version')
    .addOption(required('node', 'name', 'The node that it runs on'))
    .addOption(required('address', 'ip', "The node's address, on which it listens"))
    .addOption(required('namespace', 'name', "Where the node's Hypervisor is"))
    .addOption(required('vino', 'namespace/name', 'The Vino that it works for'))
    .addOption(
      new Option('--log-level <level>', 'How much to log')
        .env('PLINTH_LOG_LEVEL')
        .choices(logLevels)
        .default('info'),
    );
